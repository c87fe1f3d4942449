// Picking nights on the calendar, and moving through it by arrow keys. Without this, each night is a link to its own page.
(() => {
  "use strict";

  const calendar = document.getElementById("calendar"), panel = document.getElementById("picked");
  if (!calendar) return;

  let pick = null; // The room's tbody id, and the columns of the first tap and of the latest.
  let stop = calendar.querySelector(".free")?.id; // The one link that Tab reaches.

  const columnOf = (link) => Number(link.id.split("-")[2]);
  const covers = (link, column) => column >= columnOf(link) && column < columnOf(link) + link.parentElement.colSpan;

  function dayAt(column) {
    const head = calendar.querySelectorAll(".days th")[column];
    return head ? head.dataset : { night: calendar.dataset.end, text: calendar.dataset.endText };
  }

  function draw() {
    if (!document.getElementById(stop)) stop = calendar.querySelector("td a")?.id;
    const room = pick && document.getElementById(pick.room);
    const first = pick && Math.min(pick.anchor, pick.latest), last = pick && Math.max(pick.anchor, pick.latest);
    let free = 0;
    for (const link of calendar.querySelectorAll("td a")) {
      const picked = room?.contains(link) && link.matches(".free") && columnOf(link) >= first && columnOf(link) <= last;
      link.classList.toggle("picked-night", Boolean(picked));
      link.tabIndex = link.id === stop ? 0 : -1;
      if (picked) free++;
    }
    panel.hidden = !room;
    if (!room) return;

    const count = last - first + 1, words = panel.dataset, id = room.dataset.room;
    const say = (selector, text) => { // Writing the same words again would have them read out again.
      if (panel.querySelector(selector).textContent !== text) panel.querySelector(selector).textContent = text;
    };
    say("b", `${room.dataset.name} · ${count === 1 ? words.single : words.many.replace("2", count)}`);
    say("small", words.range.replace("{in}", dayAt(first).text).replace("{out}", dayAt(last + 1).text));
    const nights = `room=${id}&from=${dayAt(first).night}&last=${dayAt(last).night}`;
    const links = {
      book: free === count && `${words.base}/book?room=${id}&check_in=${dayAt(first).night}&check_out=${dayAt(last + 1).night}`,
      block: free === count && `${words.base}/block?${nights}`,
      prices: `${words.base}/prices?${nights}`,
      night: count === 1 && `/rooms/${id}/nights/${dayAt(first).night}`,
    };
    for (const link of panel.querySelectorAll("[data-to]")) {
      link.hidden = !links[link.dataset.to];
      if (!link.hidden) link.href = links[link.dataset.to];
    }
  }

  calendar.addEventListener("click", (event) => {
    const link = event.target.closest(".free");
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const room = link.closest("tbody").id, column = columnOf(link);
    if (pick?.room !== room) pick = { room, anchor: column, latest: column };
    else if (column === pick.anchor && column === pick.latest) pick = null;
    else pick.latest = column;
    stop = link.id;
    draw();
    const hidden = link.getBoundingClientRect().bottom + 8 - panel.getBoundingClientRect().top;
    if (pick && hidden > 0) scrollBy(0, hidden);
  });

  function drop() {
    pick = null;
    draw();
    document.getElementById(stop)?.focus();
  }
  panel.querySelector("[data-drop]").addEventListener("click", drop);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && pick && drop());

  function neighbour(link, key) {
    const row = link.closest("tr"), across = [...row.querySelectorAll("td a")], rows = [...calendar.querySelectorAll("tbody tr")];
    const inColumn = (others) => others.flatMap((other) => [...other.querySelectorAll("td a")]).find((other) => covers(other, columnOf(link)));
    switch (key) {
      case "ArrowLeft": return across[across.indexOf(link) - 1];
      case "ArrowRight": return across[across.indexOf(link) + 1];
      case "Home": return across[0];
      case "End": return across.at(-1);
      case "ArrowUp": return inColumn(rows.slice(0, rows.indexOf(row)).reverse());
      case "ArrowDown": { // A bar in the next lane must be reachable even if it starts under the middle of another.
        const below = rows.slice(rows.indexOf(row) + 1);
        return [...(below[0]?.querySelectorAll("td a") ?? [])].find((other) => covers(link, columnOf(other))) ?? inColumn(below);
      }
    }
  }

  calendar.addEventListener("keydown", (event) => {
    const link = event.target.closest("td a");
    if (!link || event.altKey) return;
    const next = neighbour(link, event.key);
    if (!next && event.key !== " ") return;
    event.preventDefault();
    if (!next) return link.click();
    stop = next.id;
    draw();
    next.focus();
  });

  document.addEventListener("live", draw);
  draw();
})();
