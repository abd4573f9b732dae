"""A project large enough for the work to be spread over processes."""

import shutil

from tests.bench import corpus
from tests.sandbox import Sandbox


def test_a_suite_is_adopted_in_four_commands_and_refactored_with_two(tmp_path):
    corpus.write("surfex", 600, tmp_path / "shop")
    shop = Sandbox(tmp_path / "shop")
    shop.git("surfex", "init")
    shop.pytest()
    shop.git("surfex", "baseline", "--note", "generated, and always green")
    shop.git("surfex", "confirm", "--evidence")
    shop.commit()
    for page in range(1, 6):
        shop.edit(f"shop/mod_{page:04d}.py", "    return result", "    return 0 + result")
        shop.edit(f"shop/mod_{page:04d}.py", "    return _scale", "    return 0 + _scale")
    assert shop.json("status")["counts"]["implements"] == {"current": 500, "dangling": 100}
    shop.loop()
    warm = shop.git("surfex", "status", "--all")
    shutil.rmtree(shop.path / ".git/surfex/root/cache")
    assert shop.git("surfex", "status", "--all") == warm
