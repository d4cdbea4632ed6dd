// The letter chart: why one writer beat another, and one block of a bar looked into.

import * as api from "../core/api.js";
import { field, h, quiet, select, toggle } from "../core/dom.js";
import { loaded } from "../core/live.js";
import { state } from "../core/state.js";
import { PEN_KEY } from "../core/tiles.js";
import { signed } from "../core/words.js";
import { chosenBar, search, searchKey, titleOf } from "./answers.js";
import { change, OVERALL, pair } from "./case.js";
import { letterView } from "./letter.js";
import { overallView } from "./overall.js";
import { knownTiles, onPages } from "./samples.js";

const SHOWN = 3; // samples in a cell of the chart
const MOST_SAMPLES = 500;
const UNREAD = " Most of this writing was not read as letters, so unnamed forms stand in for them.";

export function chartPanel() {
  const read = () => [searchKey(), state.case.writer, state.case.rival, state.case.block];
  const panel = h("aside.card.chart", { ariaLabel: "Letter chart", tabIndex: -1 });
  return loaded(panel, "Fetching samples…", {
    read,
    ask,
    show: (found) => found && [head(found, panel), found.view(found.answer, found), key(found)],
  });
}

async function ask() {
  const found = await search().catch(() => null); // the ranking itself shows why it failed
  if (!found) return null;
  const bar = chosenBar(found);
  const rivals = found.bars.filter((each) => each.vocabulary === bar.vocabulary && each !== bar);
  const rival = rivals.find(({ writer }) => writer === state.case.rival) ?? rivals[0];
  // A letter is gone once all its samples are struck out or relabelled.
  const names = [OVERALL, ...bar.blocks.map(({ name }) => name)];
  const block = names.includes(state.case.block) ? state.case.block : null;
  const [path, view, more] = routeTo(block);
  const answer = await api.post(path, { ...pair(bar.writer), rival: rival?.writer, ...more });
  // The chart leads with the side that the findings favour.
  const isAlike = ((bar.rank === 1 ? found.ratio.log10_lr : null) ?? bar.score) > 0;
  return { bar, rival, rivals, block, view, answer, isAlike };
}

function routeTo(block) {
  if (block === null) return ["chart", chartView];
  if (block === OVERALL) return ["overall", overallView];
  return ["samples", letterView, { name: block, most: MOST_SAMPLES }];
}

function head({ bar, rival, rivals, block }, panel) {
  const blocks = [
    [null, "The letters that weigh most"],
    [OVERALL, `The writing as a whole · ${signed(bar.overall)}`],
    ...bar.blocks.map((each) => [each.name, `${titleOf(each)} · ${signed(each.evidence)}`]),
  ];
  const unread = bar.blocks.reduce((sum, each) => sum + (each.letter ? -1 : 1) * each.in_query, 0);
  const writers = rivals.map(({ writer }) => [writer, writer]);
  return [
    h("h2", headline(bar, rival)),
    h("p.muted", account(bar, rival), unread > 0 && UNREAD),
    h(
      "div.toolbar",
      field(
        "Show",
        select(blocks, block, (name) => change({ block: name })),
      ),
      rivals.length > 1 &&
        field(
          "Beside",
          select(writers, rival.writer, (writer) => change({ rival: writer })),
        ),
      h("span.spacer"),
      block === null
        ? toggle("Enlarge", panel, "enlarged")
        : quiet("← All letters", () => change({ block: null })),
    ),
  ];
}

function headline(bar, rival) {
  if (!rival) return `Letter by letter, beside ${bar.writer}`;
  return `Why ${bar.writer} ${bar.rank < rival.rank ? "beat" : "lost to"} ${rival.writer}`;
}

function account(bar, rival) {
  const [score, overall] = ["score", "overall"].map((name) => bar[name] - (rival?.[name] ?? 0));
  const total = `${rival ? "The scores differ by" : "The score is"} ${signed(score, 2)}`;
  if (Math.abs(overall) < 0.005) return `${total}, all from single letters.`;
  return (
    `${total}: ${signed(score - overall, 2)} from single letters, ` +
    `and ${signed(overall, 2)} from the writing as a whole.`
  );
}

const key = ({ bar, block }) =>
  block !== OVERALL &&
  h("p.muted", "Click a sample to see it on its page. ", bar.vocabulary === "pen" && PEN_KEY);

function chartView({ likenesses, differences, words }, { bar, rival, isAlike }) {
  const writers = [bar, rival].filter(Boolean).map(({ writer }) => writer);
  const heads = ["Letter", "Questioned", ...writers].map((name) => h("th", { scope: "col" }, name));
  const part = (title, rows) =>
    rows.length > 0 &&
    h("tbody", h("tr", h("th", { scope: "rowgroup", colSpan: heads.length }, title)), rows);
  const wordRow = ({ text, questioned, known }) =>
    h(
      "tr.word",
      h("th", { scope: "row" }, text),
      h("td", onPages(bar.writer, questioned, questioned, known[0])),
      known.map((own, at) => h("td", own && onPages(writers[at], own, questioned, own))),
    );
  if (likenesses.length + differences.length === 0) {
    return h("p.none", "No letter was read surely on both sides. Choose one above to see it.");
  }
  const sides = [
    part(`Letters most like those of ${bar.writer}`, likenesses.map(letterRow)),
    part(`Letters least like those of ${bar.writer}`, differences.map(letterRow)),
  ];
  return h(
    "table.letter-chart",
    h("thead", h("tr", heads)),
    isAlike ? sides : sides.toReversed(),
    part("Words that both have", words.map(wordRow)),
  );
}

function letterRow(row) {
  const [{ writer, counterparts }] = row.known;
  const open = quiet(row.letter || row.name, () => change({ block: row.name }), {
    ariaLabel: `All samples of ${titleOf(row)}`,
    className: row.letter ? "quiet letter" : "quiet",
  });
  const questioned = row.questioned.map((each, at) =>
    onPages(writer, each, each, counterparts[at]),
  );
  const cell = (tiles, text) => h("td", h("div.samples", tiles), h("small", text));
  return h(
    "tr",
    h("th", { scope: "row" }, open),
    cell(questioned, `${questioned.length} of ${row.in_query}`),
    row.known.map((known) => {
      const tiles = knownTiles(row, known).slice(0, SHOWN);
      const lack = known.count ? " · none was read surely" : " · none in their writing";
      return cell(tiles, [h("b", signed(known.evidence)), tiles.length === 0 && lack]);
    }),
  );
}
