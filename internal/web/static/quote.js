// Keeps a form's total in step with the fields that its data-quoted names. The server refuses
// any total but the one in the form, so a slow or failed answer costs only a second tap.
(() => {
  "use strict";

  document.querySelector("[data-new-total]")?.focus();

  const form = document.querySelector("form[data-quoted]");
  if (!form) return;
  const quote = form.querySelector("[data-quote]"), names = form.dataset.quoted.split(" ");
  const fallback = form.querySelector("[data-without-script]");
  fallback.remove();

  const pause = 200;
  let timer, asking;

  async function refresh(signal) {
    const fields = [...new FormData(form)].filter(([name]) => names.includes(name));
    const reply = await fetch(`${form.action}?${new URLSearchParams(fields)}`, { headers: { Accept: "text/html" }, signal });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    quote.replaceChildren(...page.querySelector("[data-quote]").childNodes);
    quote.ariaBusy = null;
    fallback.remove();
  }

  form.addEventListener("input", ({ target }) => {
    if (!names.includes(target.name)) return;
    quote.ariaBusy = "true";
    clearTimeout(timer);
    asking?.abort();
    const { signal } = (asking = new AbortController());
    timer = setTimeout(() => refresh(signal).catch(() => signal.aborted || quote.after(fallback)), pause);
  });
})();
