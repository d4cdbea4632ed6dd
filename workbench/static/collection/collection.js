// The collection: its writers on the left; a writer, a prototype, the letters or a review on the right.

import * as api from "../core/api.js";
import { button, h, link, quiet } from "../core/dom.js";
import { live, load, redraw } from "../core/live.js";
import { address } from "../core/routes.js";
import { generation, state, update, watch } from "../core/state.js";
import { writerLink } from "../core/tiles.js";
import { count } from "../core/words.js";
import { auditPanel } from "./audit.js";
import { calibrate } from "./calibration.js";
import { enrolButtons } from "./enrol.js";
import { groupsPanel } from "./groups.js";
import { showLetters, showPrototype } from "./prototypes.js";
import { steps } from "./steps.js";
import { showWriter } from "./writer.js";

const LISTED = 100;

export function collectionView() {
  const box = h("input", { type: "search", value: state.find, ariaLabel: "Find writers" });
  box.placeholder = "Anna, or hand:left";
  function onsubmit(event) {
    event.preventDefault();
    update({ find: box.value.trim() });
  }
  const isCalibrated = () => Object.values(state.collection?.calibration ?? {}).includes("current");
  return h(
    "div.stacked",
    live(
      h("div.steps"),
      () => state.details.review === "groups",
      (isSorting) => !isSorting && steps(),
    ),
    h(
      "div.split.collection",
      h(
        "aside.card",
        enrolButtons(),
        live(
          h("div"),
          () => [state.collection?.writers, isCalibrated()],
          ([writers, again]) =>
            writers > 0 && quiet(again ? "Calibrate again" : "Calibrate", calibrate),
        ),
        link(address("collection"), "Distinctive letters and rare shapes"),
        link(address("collection", { review: "audit" }), "Check the labels"),
        link(address("collection", { review: "groups" }), "Pages of unknown writers"),
        h("form.row", { role: "search", onsubmit }, box, h("button", "Find")),
        h("small", "Search by writer, allograph, kind, name or any detail, with AND, OR and NOT."),
        writerList(),
      ),
      detailPanel(),
    ),
  );
}

function writerList() {
  const list = h("div.writers");
  function pointOut() {
    for (const each of list.querySelectorAll("a")) {
      each.ariaCurrent = each.textContent === state.details.writer;
    }
  }
  async function find(limit) {
    const query = state.find;
    await load(list, "Finding…", api.get("writers", { query, limit }), ({ total, writers }) => [
      h("p.muted", { role: "status" }, count(total, "writer"), query && " found"),
      h(
        "ul",
        writers.map((each) => h("li", writerLink(each))),
      ),
      total > writers.length && button("Show more", () => find(limit + LISTED)),
    ]);
    pointOut();
  }
  watch(list, () => state.details.writer, pointOut);
  return watch(
    list,
    () => [state.find, generation()],
    () => find(LISTED),
  );
}

function detailPanel() {
  const detail = h("section.card.detail");
  watch(
    detail,
    () => [state.details, !state.details.review && generation()], // a review keeps itself fresh
    ([{ writer, prototype, letter, review }]) => {
      if (review)
        redraw(
          Object.assign(detail, { ariaBusy: false }),
          review === "audit" ? auditPanel() : groupsPanel(),
        );
      else if (writer) showWriter(detail, writer);
      else if (prototype) showPrototype(detail, prototype);
      else showLetters(detail, letter);
    },
  );
  // In a narrow window it lies under the list.
  return watch(
    detail,
    () => state.details,
    () => {
      detail.scrollTop = 0;
      detail.scrollIntoView();
    },
  );
}
