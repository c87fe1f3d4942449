// Ticks or clears every case in place, where they are all on the page. Without this, the server draws them so.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button[name=select][data-in-place]");
  if (!button) return;
  event.preventDefault();
  button.form.querySelectorAll("[name=cases]").forEach((tick) => (tick.checked = button.value === "all"));
});
