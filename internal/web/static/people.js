// Showing a password as it is typed, and passing a link on through the phone's share sheet.
(() => {
  "use strict";

  for (const tick of document.querySelectorAll("[data-reveal]")) {
    const passwords = tick.form.querySelectorAll("[type=password]");
    const show = (shown) => passwords.forEach((input) => (input.type = shown ? "text" : "password"));
    passwords.forEach((input) => Object.assign(input, { spellcheck: false, autocapitalize: "none" }));
    tick.closest("[hidden]").hidden = false;
    tick.addEventListener("change", () => show(tick.checked));
    tick.form.addEventListener("submit", () => show((tick.checked = false))); // Or the browser would remember it as plain text.
  }

  for (const button of document.querySelectorAll("[data-share]")) {
    button.hidden = !navigator.share;
    button.addEventListener("click", () => navigator.share({ text: button.dataset.share }).catch(() => {}));
  }
})();
