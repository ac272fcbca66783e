import pytest

from model import BigramConfig, InputError, Recipe, TrainConfig

RECIPE = Recipe(config=TrainConfig(learning_rate=0.1, steps=100))


def test_a_change_holds_from_its_step_on():
    recipe = RECIPE.changed(10, {"learning_rate": 0.2}).changed(20, {"steps": 200})
    assert [recipe.at(step).learning_rate for step in (9, 10, 50)] == [0.1, 0.2, 0.2]
    assert [recipe.at(step).steps for step in (19, 20)] == [100, 200]
    assert recipe.latest == recipe.at(20)


def test_a_change_at_an_earlier_step_forgets_the_later_ones():
    recipe = RECIPE.changed(50, {"steps": 200}).changed(10, {"learning_rate": 0.2})
    assert (recipe.latest.steps, len(recipe.changes)) == (100, 1)


def test_a_value_that_stays_the_same_is_no_change():
    assert RECIPE.changed(10, {"learning_rate": 0.1, "n_layer": 2}) == RECIPE


@pytest.mark.parametrize(("field", "value"), [("n_layer", 3), ("seed", 2), ("steps", 10)])
def test_what_cannot_change_mid_run_is_refused(field, value):
    with pytest.raises(InputError) as refusal:
        RECIPE.changed(10, {field: value})
    assert refusal.value.field == field


@pytest.mark.parametrize("config", [TrainConfig(), BigramConfig()])
def test_a_recipe_survives_json(config):
    recipe = Recipe(config=config).changed(5, {"steps": 7, "learning_rate": 1})
    assert Recipe.model_validate_json(recipe.model_dump_json()) == recipe


def test_changes_at_one_step_are_kept_as_one():
    recipe = RECIPE.changed(10, {"steps": 200})
    for rate in (0.2, 0.3, 0.4):
        recipe = recipe.changed(10, {"learning_rate": rate})
    assert [change.settings for change in recipe.changes] == [{"steps": 200, "learning_rate": 0.4}]
