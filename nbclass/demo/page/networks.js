// A textbook network whose nodes can be observed, and a story that walks through it.

import { NETWORKS } from "./examples.js";
import { bar, choice, el, fill, line, percent } from "./parts.js";
import { asker } from "./server.js";

const GAP = 0.42; // between layers, as a share of a node's height
const LEAST_MOVE = 0.0005; // what `percent` can show

export default function start(view) {
  const graph = view.querySelector(".graph");
  const ask = asker(view, show);
  const titles = Object.entries(NETWORKS).map(([key, { title }]) => [key, title]);
  const which = choice("Network", titles, open);
  let name, evidence, cards;

  function open(key) {
    [name, cards] = [key, null];
    which.select(name);
    fill(graph);
    fill(view.querySelector(".setting"), NETWORKS[name].setting);
    fill(view.querySelector("ol"), NETWORKS[name].story.map(([event, moral, seen]) =>
      el("li", {}, el("button", { onclick: () => observe(seen) }, el("b", {}, event), moral))));
    observe({});
  }

  function observe(seen) {
    evidence = Object.fromEntries(Object.entries(seen).filter(([, state]) => state !== null));
    const key = (states) => String(Object.entries(states).sort());
    view.querySelectorAll("ol button").forEach((button, i) => {
      button.ariaPressed = key(NETWORKS[name].story[i][2]) === key(evidence);
    });
    ask(`networks/${name}`, JSON.stringify(Object.entries(evidence)));
  }

  function card({ name: variable, states: [no, yes], place: [x, layer] }) {
    const caption = NETWORKS[name].captions[variable];
    const options = [[yes, "yes"], [no, "no"], [null, el("abbr", { ariaLabel: "unknown" }, "?")]];
    return el("div.node", { "--x": x, "--y": layer * (1 + GAP) },
      el("b", {}, caption), el("p", {}, el("strong"), el("span.move")), bar(0),
      choice(caption, options, (state) => observe({ ...evidence, [variable]: state })));
  }

  function show(answer) {
    if (!cards) {
      cards = answer.nodes.map(card);
      fill(graph, drawing(answer, cards));
    }
    answer.nodes.forEach((node, i) => update(cards[i], node, evidence[node.name] ?? null));
  }

  fill(view.querySelector(".which"), which);
  open(titles[0][0]);
}

function update(card, { chance }, state) {
  const move = state === null ? chance - (card.chance ?? chance) : 0;
  const certain = chance === 0 || chance === 1;
  card.classList.toggle("observed", state !== null);
  card.querySelector(".choice").select(state);
  card.querySelector("strong").textContent = certain ? `${100 * chance}%` : percent(chance);
  card.querySelector(".bar").style.setProperty("--share", chance);
  fill(card.querySelector(".move"), Math.abs(move) >= LEAST_MOVE &&
    el(move > 0 ? "span.for" : "span.against", { title: `from ${percent(card.chance)}` },
      `${move > 0 ? "▲" : "▼"} ${Math.abs(100 * move).toFixed(1)}`));
  card.chance = chance;
}

function drawing({ layers, arrows, nodeWidth }, cards) {
  const height = layers * (1 + GAP) - GAP;
  const top = (layer) => (layer * (1 + GAP)) / height;
  const bottom = (layer) => top(layer) + 1 / height;
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  for (const [parent, ...rest] of arrows) {
    const [x, layer] = rest.pop();
    let from = [parent[0], bottom(parent[1])];
    for (const [across, crossed] of rest) {
      svg.append(line(from, [across, top(crossed)], "shaft"));
      svg.append(line([across, top(crossed)], (from = [across, bottom(crossed)]), "shaft"));
    }
    // Arrows land a little towards their source, so that two heads do not meet.
    svg.append(line(from, [x + (from[0] - x) / 4, top(layer)], "arrow"));
  }
  svg.ariaHidden = "true";
  return el("div", { "--height": height, "--width": nodeWidth }, svg, cards);
}
