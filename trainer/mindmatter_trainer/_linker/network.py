"""The linker's network. A candidate's score is the word's vector times the candidate's sense vector and priors."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import nn

from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._text.candidates import FEATURES, NO_WORD

_LEXFILE_WEIGHT = 0.25
_TEMPERATURE = 2  # softens a teacher's scores, so that its second choices teach too
_SHARE_OF_USES = 1  # the feature whose weight starts where the first-sense rule would put it


class SenseVectors(nn.Module):
    """Few senses are ever seen, so most of a vector comes from what senses share: glosses, relations, lexfiles."""

    def __init__(self, glosses: np.ndarray, width: int) -> None:
        super().__init__()
        lexfiles, related = zip(*load_lexicon().synset_links(), strict=True)
        names, numbers = np.unique(lexfiles, return_inverse=True)
        weights = [1 / len(some) for some in related for _ in some]
        starts = np.cumsum([0, *map(len, related)])
        columns = [other for some in related for other in some]
        self._related = sparse.csr_array((weights, columns, starts), (len(related),) * 2, np.float32)
        own = glosses - glosses.mean(axis=0)
        self._glosses = torch.from_numpy(np.hstack([own, self._related @ own]))
        self.lexfile_of = torch.from_numpy(numbers)
        self.axes = torch.from_numpy(np.linalg.eigh(own.T @ own)[1][:, ::-1][:, :width].T.copy())
        self.project = nn.Linear(self._glosses.shape[1], width, bias=False)
        self.project.weight.data = torch.hstack([4 * self.axes, 2 * self.axes])
        self.lexfiles = nn.Embedding(len(names), width, _weight=torch.zeros(len(names), width))
        self.own = nn.Parameter(torch.zeros(len(related), width))

    def forward(self, senses: torch.Tensor) -> torch.Tensor:
        device, senses = self.own.device, senses.cpu()
        # A sense's own vector and the mean of its relatives', in one look-up.
        itself = sparse.csr_array((np.ones(len(senses)), senses, range(len(senses) + 1)), (len(senses), len(self.own)))
        bags = (itself + self._related[senses.numpy()]).astype(np.float32)
        members, starts, weights = (torch.from_numpy(x).to(device) for x in (bags.indices, bags.indptr, bags.data))
        learnt = nn.functional.embedding_bag(members, self.own, starts[:-1], mode="sum", per_sample_weights=weights)
        read = self.project(self._glosses[senses].to(device))
        return read + self.lexfiles(self.lexfile_of[senses].to(device)) + learnt


class LinkerNetwork(nn.Module):
    def __init__(self, encoder: Any, senses: SenseVectors) -> None:
        super().__init__()
        width, hidden = senses.own.shape[1], encoder.config.hidden_size
        self.encoder, self.width = encoder, width
        self.frozen_layers = 0  # a batch holds the states that these give
        encoder.pooler = None
        encoder.embeddings.requires_grad_(False)  # words that training never shows must still fit the rest
        for layer in encoder.encoder.layer:
            layer.attention.self.dropout.p = 0  # on a CPU it costs a fifth of a step
        self.senses = senses
        self.query = nn.Linear(hidden, width + FEATURES)
        self.query.weight.data.zero_()
        if senses.axes.shape[1] == hidden:  # this encoder read the glosses
            self.query.weight.data[:width] = 0.4 * senses.axes
        self.query.bias.data.zero_()[width + _SHARE_OF_USES] = 1.5
        self.by_sense_shift = nn.Parameter(-0.7 * self.query.bias.data[width:])
        self.lexfile_guess = nn.Linear(hidden, self.senses.lexfiles.num_embeddings)
        self.dropout = nn.Dropout(0.1)

    def set_layers(self, kept: int | None, frozen: int) -> None:
        layers = self.encoder.encoder.layer = self.encoder.encoder.layer[:kept]
        self.encoder.config.num_hidden_layers, self.frozen_layers = len(layers), frozen

    def forward(self, batch: dict[str, torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
        """Each candidate's score, and each word's state."""
        words = self.dropout(self._words(batch))
        owners, senses = batch["owners"], batch["senses"]
        meaning, priors = self.query(words).split([self.width, FEATURES], dim=1)
        priors = priors + batch["by_sense"][:, None] * self.by_sense_shift
        distinct, places = senses.clamp(min=0).unique(return_inverse=True)
        vectors = self.dropout(self.senses(distinct))[places] * (senses != NO_WORD)[:, None]
        return (meaning[owners] * vectors).sum(1) + (priors[owners] * batch["features"]).sum(1), words

    def _words(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        encoder, ids = self.encoder, batch["input_ids"]
        states = batch["states"].float() if self.frozen_layers else encoder.embeddings(ids)
        mask = encoder.get_extended_attention_mask(batch["attention_mask"], ids.shape)
        *layers, last = encoder.encoder.layer[self.frozen_layers :]
        for layer in layers:
            states = layer(states, mask)[0]
        # No attention follows, so the rest is needed only for the words that are asked about.
        return last.feed_forward_chunk(last.attention(states, mask)[0][batch["places"][:, 0], batch["places"][:, 1]])

    def loss(self, batch: dict[str, torch.Tensor], taught: float) -> torch.Tensor:
        """Summed over the batch's words. `taught` weighs the teacher's answers against the marks."""
        scores, words = self(batch)
        owners, senses, right = batch["owners"], batch["senses"], batch["right"]
        marked, runs = owners[right].unique(return_inverse=True)
        chosen = _log_sums(scores[right], runs, len(marked)) - _log_sums(scores, owners, len(words))[marked]
        # Naming the lexicographer file teaches something even where a word has one sense.
        certain = right & (senses != NO_WORD) & (torch.bincount(owners[right], minlength=len(words))[owners] == 1)
        lexfiles = self.senses.lexfile_of.to(senses.device)[senses[certain]]
        named = nn.functional.cross_entropy(self.lexfile_guess(words[owners[certain]]), lexfiles, reduction="sum")
        loss = _LEXFILE_WEIGHT * named - chosen.sum()
        return loss + taught * _divergence(batch["taught"], scores, owners, len(words)) if taught else loss


def _divergence(teacher: torch.Tensor, student: torch.Tensor, owners: torch.Tensor, count: int) -> torch.Tensor:
    softened = [scores / _TEMPERATURE for scores in (teacher, student)]
    wanted, found = (scores - _log_sums(scores, owners, count)[owners] for scores in softened)
    return _TEMPERATURE**2 * (wanted.exp() * (wanted - found)).sum()


def _log_sums(scores: torch.Tensor, owners: torch.Tensor, count: int) -> torch.Tensor:
    """The log of the sum of the exponentials of each owner's scores."""
    most = scores.new_full([count], -torch.inf).scatter_reduce(0, owners, scores.detach(), "amax")
    return scores.new_zeros(count).index_add(0, owners, (scores - most[owners]).exp()).log() + most
