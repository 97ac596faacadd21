"""Real words, from Robyn Speer's wordfreq (data under CC BY-SA 4.0), which is not part of Squire.

Run under an interpreter that has wordfreq, this prints the file that MATRIX_WORDS names.
"""

import functools
import json
import os
from pathlib import Path

# The languages that Lance can stem.
STEMMED = {
    "ar": "Arabic",
    "da": "Danish",
    "de": "German",
    "el": "Greek",
    "en": "English",
    "es": "Spanish",
    "fi": "Finnish",
    "fr": "French",
    "hu": "Hungarian",
    "it": "Italian",
    "nb": "Norwegian",
    "nl": "Dutch",
    "pt": "Portuguese",
    "ro": "Romanian",
    "ru": "Russian",
    "sv": "Swedish",
    "ta": "Tamil",
    "tr": "Turkish",
}
UNSTEMMED = ("hi", "ja", "ko", "zh")
EACH = 3000


@functools.cache
def load():
    """The commonest words of each language, commonest first."""
    return json.loads(Path(os.environ["MATRIX_WORDS"]).read_text())


if __name__ == "__main__":
    from wordfreq import top_n_list

    print(json.dumps({code: top_n_list(code, EACH) for code in (*STEMMED, *UNSTEMMED)}))
