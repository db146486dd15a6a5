"""Writes the tables that have a column of text, which arrives as word ids."""

from typing import Any

import numpy as np

from termchurn.compute.count.state import WorkerState
from termchurn.compute.kernels.text import fill_cells, write_text
from termchurn.corpus.kernels.constants import CELL_BYTES
from termchurn.corpus.shards.strings import strings
from termchurn.native import I64, U8, U32, Rows

# About what a row takes, and what its text does.
ROW_BYTES, TEXT_BYTES = 64, 32


class TextOutput:
    """Gathers rows into batches, since a batch costs Python and DuckDB as much as some thousand rows do.

    All workers must make theirs together, once the stop words are marked. A table's text is its first column, and
    `signed_df` is given as the plain df.
    """

    def __init__(self, worker: WorkerState) -> None:
        dictionary, bounds = worker.dictionary, worker.job.bounds
        self._worker = worker
        cells = np.empty(CELL_BYTES * len(dictionary), np.uint8)
        if worker.team.is_root:
            fill_cells(dictionary.text, dictionary.offsets, worker.is_stop, cells)
        [self._cells] = worker.team.share([cells], worker.job.scratch_folder)
        # There are a few sections for each length.
        rows = len(worker.workspace.block(ROW_BYTES // 4)) // worker.job.settings.ngrams[1]
        self._rows = max(1, min(rows, bounds.batch_rows))
        self._batches: dict[tuple[str, int], _Batch] = {}

    def ngrams(self, table: str, section: int, words: Rows, **columns: np.ndarray) -> None:
        count, n = words.shape
        edges = np.arange(0, words.size + 1, n)
        self.passages(table, section, words.ravel(), edges[:-1], edges[1:], n=np.full(count, n, np.int32), **columns)

    def passages(self, table: str, section: int, tokens: U32, starts: I64, stops: I64, **columns: np.ndarray) -> None:
        if (table, section) not in self._batches:
            self._batches[table, section] = _Batch(self._worker, self._cells, table, section, self._rows)
        self._batches[table, section].add(tokens, starts, stops, columns)

    def flush(self) -> None:
        while self._batches:
            self._batches.popitem()[1].flush()


class _Batch:
    def __init__(self, worker: WorkerState, cells: U8, table: str, section: int, rows: int) -> None:
        self._output, self._table, self._section = worker.output, table, section
        self._words = cells, worker.dictionary.text, worker.dictionary.offsets
        self._text_name, self._columns = worker.output.buffers(table, rows)
        self._text = np.empty(TEXT_BYTES * rows, np.uint8)
        self._ends, self._all_stop = np.zeros(rows + 1, np.uint32), np.empty(rows, np.uint8)
        self._rows = 0

    def add(self, tokens: U32, starts: I64, stops: I64, columns: dict[str, np.ndarray]) -> None:
        done = 0
        while done < len(starts):
            at = self._rows
            chosen = slice(done, done + len(self._all_stop) - at)
            results = self._text, self._ends[at:], self._all_stop[at:]
            count = write_text(tokens, starts[chosen], stops[chosen], *self._words, *results)
            for name, buffer in self._columns.items():
                buffer[at : at + count] = columns[name][done : done + count]
            done, self._rows = done + count, at + count
            if not self._rows:
                self._text = np.empty(2 * len(self._text), np.uint8)
            elif done < len(starts):
                self.flush()

    def flush(self) -> None:
        columns: dict[str, Any] = {name: buffer[: self._rows] for name, buffer in self._columns.items()}
        if "signed_df" in columns:
            columns["signed_df"][self._all_stop[: self._rows].view(bool)] *= -1
        columns[self._text_name] = strings(self._text, self._ends[: self._rows + 1])
        self._output.write(self._table, self._section, **columns)
        self._rows = 0
