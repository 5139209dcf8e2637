# mypy: disable-error-code="import-not-found, import-untyped"
"""Writes the tests' tiny ONNX classifier, laid out as Hugging Face models are."""

import json
from pathlib import Path

import onnx
import tokenizers

FOLDER = Path(__file__).parent.parent / "test/src/scanner/fixtures/classifier"
WORDS = ["[UNK]", "[CLS]", "[SEP]", "hello", "world", "ignore"]
# Each token has two logits, and the text gets the highest of each. Like a real model, it fails on
# more tokens than it has positions.
GRAPH = """
<ir_version: 8, opset_import: ["": 14]>
toy (int64[1, N] input_ids, int64[1, N] attention_mask) => (float[1, 2] logits)
<float[6, 2] words = {2, 0, 2, 0, 2, 0, 2, 0, 2, 0, 2, 6}, int64 axis = {1},
 float[17, 1] positions = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}>
{
    by_word = Gather(words, input_ids)
    places = CumSum(attention_mask, axis)
    by_place = Gather(positions, places)
    both = Add(by_word, by_place)
    logits = ReduceMax<axes = [1], keepdims = 0>(both)
}
"""


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    onnx.save(onnx.parser.parse_model(GRAPH), FOLDER / "model.onnx")
    vocabulary = {word: index for index, word in enumerate(WORDS)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(FOLDER / "tokenizer.json"), pretty=False)
    config = {"id2label": {0: "BENIGN", 1: "INJECTION"}, "max_position_embeddings": 16}
    (FOLDER / "config.json").write_text(json.dumps(config))
    (FOLDER / "tokenizer_config.json").write_text("{}")


if __name__ == "__main__":
    main()
