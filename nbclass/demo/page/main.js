// Shows the view that the address names. Each is started the first time that it is shown.

import language from "./language.js";
import message from "./message.js";
import networks from "./networks.js";
import words from "./words.js";

const unstarted = new Map(Object.entries({ message, words, language, networks }));
const links = [...document.querySelectorAll("nav a")];
const about = await (await fetch("api/about")).json();

function route() {
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    const name = link.hash.slice(1);
    const view = document.querySelector(`[data-view="${name}"]`);
    view.hidden = link !== current;
    link.ariaCurrent = view.hidden ? null : "page";
    if (!view.hidden) {
      unstarted.get(name)?.(view, about);
      unstarted.delete(name);
    }
  }
  document.title = `${current.textContent} · nbclass`;
}

if (!about.filtersSpam) links[0].textContent = "Classify";
document.querySelector("footer").textContent =
  `Models: ${about.classifier} and ${about.identifier}. Nothing that you type leaves this machine.`;
addEventListener("hashchange", route);
route();
