"""Repeats one run of the playground. A downloaded project holds this file as `train.py`."""

import json
from pathlib import Path

from model.calibrate import best_precision
from model.dataset import Dataset
from model.experiment import run_experiment
from model.run import Recipe
from model.tokenizer import Tokenizer


def main(folder: Path) -> None:
    def read(name: str) -> str:
        return (folder / name).read_bytes().decode()  # read_text() would change line endings

    run = json.loads(read("config.json"))
    recipe = Recipe.model_validate(run["recipe"])
    if recipe.precision == "bfloat16" and best_precision(recipe.device) != "bfloat16":
        print("This machine has no native bfloat16. In float32 the loss will differ a little.")
        recipe = recipe.model_copy(update={"precision": "float32"})

    tokenizer = Tokenizer.from_json(read("tokenizer.json"))
    train, held_out = (tokenizer.encode(read(f"text/{part}.txt")) for part in ("train", "held-out"))
    data = Dataset(tokenizer, train, held_out, run["task"])

    result = run_experiment(data, recipe, until=run["stopped_at"], progress_bar=True)
    result.checkpoint.save(folder / "model.safetensors")
    print(*result.checkpoint.sample(count=5), sep="\n")
    print(f"\nHeld-out loss: {result.val_loss:.6f}")
    if run["val_loss"] is not None:
        print(f"In the playground it was {run['val_loss']:.6f}.")


if __name__ == "__main__":
    main(Path(__file__).parent)
