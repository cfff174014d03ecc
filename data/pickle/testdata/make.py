"""Writes the invented pickles that the tests read. Needs NumPy and dill."""
import pathlib
import pickle

import dill
import numpy as np


class Voc:
    def __init__(self, *words):
        self.idx2word = dict(enumerate(words))
        self.word2idx = {word: i for i, word in enumerate(words)}


for folder, module, protocol, index, element in [
    ("dill", dill, 4, int, "f8"),
    ("pickle1", pickle, 1, np.int64, "f8"),
    ("pickle2", pickle, 2, np.int64, "f8"),
    ("pickle3", pickle, 3, np.int64, "f4"),
    ("pickle5", pickle, 5, np.int32, "?"),
]:
    records = [[[[0, 1], [0], [1, 0]], [[1], [], [2]]], [[[0], [0], [0]]]]
    files = {
        "records_final": [[[[index(i) for i in codes] for codes in visit] for visit in patient] for patient in records],
        "voc_final": {
            "diag_voc": Voc("5789", np.str_("4019")),
            "pro_voc": Voc(index(4513)),
            "med_voc": Voc("B01A", "A01A", "A02B"),
        },
        "ddi_A_final": np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]], element),
        "idx2SMILES": {"B01A": {"CCO"}, "A01A": {"CN"}, "seperator": {}},
        "substructure_smiles": ["*C", "*O"],
        "ddi_mask_H": np.array([[1, 1], [1, 0], [0, 0]], element, order="C" if folder == "dill" else "F"),
    }
    out = pathlib.Path(__file__).parent / folder
    out.mkdir(exist_ok=True)
    for name, value in files.items():
        (out / f"{name}.pkl").write_bytes(module.dumps(value, protocol))
