// Small comforts for forms and menus. Every page works without them.
(() => {
  "use strict";

  // A refused form shows itself, and the reader lands on the first mistake.
  const mistake = document.querySelector("[aria-invalid]");
  for (let fold = mistake?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  (mistake ?? document.getElementById("problems"))?.focus();

  const tab = document.querySelector(".tabs [aria-current]");
  if (tab) tab.parentElement.scrollLeft = tab.offsetLeft + tab.offsetWidth / 2 - tab.parentElement.clientWidth / 2;

  // A second tap on a slow line sends nothing. After a while it may, in case the first was lost.
  const patience = 8000;
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (form.method !== "post") return;
    if (form.ariaBusy === "true") return event.preventDefault();
    form.ariaBusy = "true";
    setTimeout(() => (form.ariaBusy = null), patience);
  });
  addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

  async function copy(button) {
    const input = document.getElementById(button.dataset.copy);
    input.select();
    try {
      await navigator.clipboard.writeText(input.value);
    } catch {
      if (!document.execCommand("copy")) return; // Plain HTTP has no clipboard object.
    }
    button.querySelector("span").textContent = button.dataset.copied;
  }

  const closeMenus = (except) => document.querySelectorAll(".menu[open]").forEach((menu) => (menu.open = menu === except));
  document.addEventListener("click", ({ target }) => {
    closeMenus(target.closest(".menu"));
    if (target.closest("[data-copy]")) copy(target.closest("[data-copy]"));
    if (target.closest("[data-reload]")) location.reload();
    if (target.closest("[data-print]")) print();
  });
  document.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape") return;
    target.closest(".menu")?.querySelector("summary").focus();
    closeMenus();
  });
})();
