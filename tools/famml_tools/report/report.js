// Shows the page that the address names, such as #in=sc2&game=ID.

const FACTS = JSON.parse(document.getElementById("facts").textContent);
const ENGINES = new Map(Object.entries(FACTS.engines));
const PACKS = new Map(FACTS.packs.flatMap((ids, pack) => ids.map((id) => [id, pack])));
const PAGES = { game: gamePage, opponent: playerPage, rule: rulePage };

const engineName = (names) => names.split(", ").map((name) => ENGINES.get(name) ?? name).join(", ");
const badge = (names) => names && el("span", { class: "engine" }, engineName(names));
const percent = (share) => `${Math.round(100 * share)}%`;
const count = (number) => number.toLocaleString("en");
const counted = (number, thing) => `${count(number)} ${thing}${number === 1 ? "" : "s"}`;
const clock = (s) => (s ? `${Math.floor(s / 60)}:${String(Math.floor(s % 60)).padStart(2, "0")}` : "");

const address = (keys) => `#${new URLSearchParams(Object.entries(keys).filter(([, value]) => value))}`;
const query = () => new URLSearchParams(location.hash.slice(1));
const asked = (key) => query().get(key) ?? "";
const link = (text, part, keys) => el("a", { href: address({ in: part.key, ...keys }) }, text);
const playerLink = (part, name) => link(name, part, { opponent: name });
const ruleLink = (part, rule, text) => link(text, part, { rule: rule.id, of: rule.owner, version: rule.version });

function card(id, title, engine, note, body, wide = false) {
  return el("section", { id, class: wide ? "wide" : "" },
    el("h2", { tabindex: -1 }, title, badge(engine)), note && el("p", {}, note), body);
}

// Notes where the reader is, for Back and for a reload.
function markPlace() {
  const focus = [...document.querySelectorAll("a, input, select")].indexOf(document.activeElement);
  history.replaceState({ scroll: scrollY, focus }, "");
}

// Changes the address of the page in view, as a new step of the history or in place.
function amend(keys, isStep = false) {
  markPlace();
  history[isStep ? "pushState" : "replaceState"](history.state, "", address({ ...Object.fromEntries(query()), ...keys }));
}

async function pageOf(part) {
  const kind = Object.keys(PAGES).find(asked);
  const found = part && (kind ? await PAGES[kind](part, asked(kind)) : partPage(part));
  const title = `This report has no ${part ? `${kind} ${asked(kind)}` : `part ${asked("in")}`}`;
  return found ?? { title, about: [], body: [] };
}

async function show(isFirst) {
  const { hash } = location, place = history.state;
  const part = asked("in") ? FACTS.parts.find((each) => each.key === asked("in")) : FACTS.parts[0];
  const { title, engine, about, body } = await pageOf(part);
  if (hash !== location.hash) return; // The reader has moved on.
  document.title = `${title} · famml`;
  document.querySelector("body > nav").replaceChildren(...(FACTS.parts.length > 1 || title !== part?.name ? FACTS.parts : []).map((each) =>
    el("a", { href: address({ in: each.key }), "aria-current": each === part }, each.name)));
  const heading = el("h1", { tabindex: -1 }, title, badge(engine));
  document.querySelector("main").replaceChildren(el("header", {}, heading, ...about), ...body.filter(Boolean));
  const section = [...document.querySelectorAll("section")].find((each) => each.id === asked("at"));
  const focus = document.querySelectorAll("a, input, select")[place?.focus] ?? section?.firstChild ?? (!isFirst && heading);
  if (focus) focus.focus({ preventScroll: true });
  scrollTo(0, place?.scroll ?? section?.offsetTop ?? 0);
}

history.scrollRestoration = "manual";
addEventListener("click", ({ target }) => {
  const href = target.closest("a")?.hash;
  if (href === location.hash) history.replaceState(null, ""); // The same link again goes to its start.
  else if (href) markPlace();
});
addEventListener("beforeunload", markPlace);
addEventListener("popstate", () => show(false));
show(true);
