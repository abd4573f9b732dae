"""An editor that judges only what edits reach shows just what one that judges everything does."""

import random

from tests.editor.desk import Desk
from tests.workspace.shop import EDITS, PARTS, edited, judge_in_parts, shop_in_parts


def shown(desk):
    found = {each for listed in desk.editor.diagnostics().values() for each in listed}
    return found.union(*map(desk.editor.lenses, desk.texts))


def test_edits_that_add_up_are_shown_alike(copy_of, monkeypatch):
    repo, chance, in_part = copy_of(shop_in_parts), random.Random(0), []
    judge_in_parts(monkeypatch)
    for _ in range(8):
        typing, afresh = Desk(repo), Desk(repo)
        typing.editor.diagnostics()
        for _ in range(4):
            edit = chance.choice(EDITS), *chance.sample(PARTS, 2)
            for desk in (typing, afresh):
                desk.set(*edited(desk.text, *edit))
            typing.editor.diagnostics()
        assert not shown(typing) ^ shown(afresh)
        assert afresh.editor._buffers.analysis().is_whole
        in_part.append(not typing.editor._buffers.analysis().is_whole)
    assert all(in_part)
