// The most distinctive letters, the rarest prototypes, and who uses one.

import * as api from "../core/api.js";
import { button, empty, h, link, picture } from "../core/dom.js";
import { load } from "../core/live.js";
import { address } from "../core/routes.js";
import { prototypeHead, prototypeLink, rarityOf, tiles, writerLink } from "../core/tiles.js";
import { count } from "../core/words.js";

const VOCABULARIES = { pen: "pen writing", scan: "scanned or drawn writing" };
const USERS = 10; // in one answer

export function showLetters(detail, letter) {
  load(detail, "Weighing the letters…", api.get("letters", { letter }), (found) =>
    found.length
      ? [
          h("h1", "Distinctive letters and rare shapes"),
          found.map((each) => vocabularyOf(each, letter)),
        ]
      : empty("The collection is empty"),
  );
}

function vocabularyOf({ vocabulary, letters, rarest }, letter) {
  const tile = (each) =>
    prototypeLink(
      each.id,
      picture(each.picture),
      h("b", each.id),
      h("small", `${each.writers_using} of ${each.writers}`),
    );
  return [
    letters.length > 0 && [
      h("h2", "The most distinctive letters"),
      h(
        "p.muted",
        "A longer bar means that fewer writers share each form of the letter. " +
          "A letter that is seldom written scores high for that reason alone.",
      ),
      h(
        "ol.letters",
        letters.map((row) => h("li", letterBar(row, letters[0].mean_iwf, letter))),
      ),
    ],
    rarest.length > 0 && [
      h(
        "h2",
        `The rarest prototypes ${letter ? `of “${letter}”` : `in ${VOCABULARIES[vocabulary]}`}`,
      ),
      h("p.muted", "Under each is how many of the writers use it. Click one to see who they are."),
      h("div.tiles.large", rarest.map(tile)),
    ],
  ];
}

function letterBar({ letter, mean_iwf: rarity }, most, chosen) {
  const bar = h("i");
  bar.style.width = `${(100 * rarity) / (most || 1)}%`;
  const row = link(
    address("collection", { letter }),
    h("b", letter),
    h("span", bar),
    h("small", rarity.toFixed(2)),
  );
  return Object.assign(row, { ariaCurrent: letter === chosen });
}

export const examples = ({ samples }) => tiles(samples.map((sample) => picture(sample.picture)));

export function showPrototype(detail, id, offset = 0) {
  const answer = api.get(`prototypes/${encodeURIComponent(id)}`, { offset });
  const turn = (label, step) => button(label, () => showPrototype(detail, id, offset + step));
  load(detail, "Fetching samples…", answer, ({ prototype, total, uses }) => [
    prototypeHead(
      prototype,
      h(
        "p",
        rarityOf(prototype),
        total < prototype.writers_using && ", counting the reference population",
      ),
      h("p.muted", "In the search box, it is ", h("code", `allograph:${id}`)),
    ),
    h(
      "div.uses",
      uses.map((use) =>
        h(
          "article",
          h("h3", writerLink(use.writer), h("small", count(use.count, "time"))),
          examples(use),
        ),
      ),
    ),
    h(
      "div.row",
      offset > 0 && turn("Previous writers", -USERS),
      offset + USERS < total && turn("More writers", USERS),
    ),
  ]);
}
