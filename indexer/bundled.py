"""The model that ships with inkdex, and how it fills the gaps in others. See docs/model-card.md."""

import hashlib
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from inkdex.indexer.channels import channels_of
from inkdex.store.model import Model, Vocabulary
from inkdex.store.records import VocabularyId

PATH = Path(__file__).with_name("bundled.npz")
# The SHA-256 of each model that an earlier release bundled.
FORMER = {
    "efef1861e6b94ab8aabd0a79337cb45b215cad3f626369d1ae9e046836c86b3c",
    "3a84b415b32a95968144e8814cc0f26ecb4e0df0f49c7f30185522c7467f5ef9",
}


@cache
def bundled_model() -> Model:
    """Load the model that an index uses unless it is given another.

    Returns
    -------
    Model

    Examples
    --------
    >>> "g" in inkdex.bundled_model().vocabularies["pen"].letters
    True
    """
    return Model.load(PATH)


def up_to_date(model: Model | None) -> Model:
    """A model of any release, with the bundled one's parts for whatever it has not learnt."""
    if model is None:
        return bundled_model()
    vocabularies = {name: completed(name, own) for name, own in model.vocabularies.items()}
    return replace(model, vocabularies=vocabularies)


def is_bundled(model_hash: str) -> bool:
    return model_hash in {*FORMER, hashlib.sha256(PATH.read_bytes()).hexdigest()}


def completed(name: VocabularyId, own: Vocabulary) -> Vocabulary:
    bundled = bundled_model().vocabularies[name]
    usable = {channel.name: learnt for channel, learnt in channels_of(name, own)}
    if bundled.channels.keys() - usable.keys():
        # Weights only hold beside the channels that they were fitted with.
        usable |= {
            channel: replace(learnt, arrays=usable.get(channel, learnt).arrays)
            for channel, learnt in bundled.channels.items()
        }
        own = replace(own, channels=usable)
    return _with_letters(own, bundled) if len(own.prototypes) == 0 else own


def _with_letters(own: Vocabulary, bundled: Vocabulary) -> Vocabulary:
    """A model from before scans had letters keeps its prototypes for ink that is not read."""
    whole = len(bundled.prototypes)
    taken = (np.arange(len(bundled.ids)) < whole) | (bundled.letters != "")
    return replace(
        own,
        prototypes=bundled.prototypes,
        parts=np.concatenate([bundled.parts[taken[whole:]], own.parts]),
        ids=np.append(bundled.ids[taken], own.ids),
        letters=np.append(bundled.letters[taken], own.letters),
    )
