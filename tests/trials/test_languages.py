import pytest

from surfex.model.trials import TrialResult
from surfex.runs.trials.tree_faults import TreeFaults
from surfex.scan.languages import language_of, scanner_class
from tests.languages.conftest import go_cache, quick_and_offline_toolchains  # noqa: F401
from tests.languages.projects import ELIXIR, GO, VITEST
from tests.languages.toolchains import needs_elixir, needs_go, needs_vitest
from tests.trials.projects import head, trials_of


@pytest.mark.parametrize(
    "project",
    [
        pytest.param(GO, id="go", marks=needs_go),
        pytest.param(VITEST, id="vitest", marks=needs_vitest),
        pytest.param(ELIXIR, id="elixir", marks=needs_elixir),
    ],
)
def test_todays_test_fails_on_old_code_of_the_same_size(repo, project):
    project.start(repo, {project.code_file: project.code.replace("512", "511")})
    repo.commit()
    repo.write({project.code_file: project.code, project.test_file: project.test})
    before = repo.git("status", "--porcelain", "--ignored", "-uall")
    with trials_of(repo) as trials:
        found = trials.on_old_code([project.test_id], head(repo))
    assert found == {project.test_id: TrialResult("failed")}
    assert repo.git("status", "--porcelain", "--ignored", "-uall") == before


def faults_in(path, source):
    dialect = scanner_class(language_of(path)).dialect
    faults, lines = TreeFaults(dialect, lambda _: source.encode()), frozenset(range(1, 99))
    found = [*faults.emptied(path, lines), *faults.small_changes(path, lines)]
    for fault in found:
        with dialect.parsed(path, fault.source()):  # it raises on a syntax error
            assert fault.source() != source.encode()
    return {fault.name.split(": ", 1)[1]: fault.source().decode() for fault in found}


def test_go_faults_keep_to_the_syntax_and_give_zeros_of_any_type():
    source = """package a
func (r R) Split(é string) (x, y int, err error) {
    if len(é) < 2 { note("is short") }
    return 1, 2, nil
}
"""
    found = faults_in("a.go", source)
    assert "return *new(int), *new(int), *new(error)" in next(iter(found.values()))
    assert 'if len(é) <= 2 { note("is' in found["`len(é) < 2` changed to `len(é) <= 2`"]
    assert {'`note("is short")` removed', "`is short` changed to `is short?`"} < found.keys()


def test_script_faults_leave_out_constructors_types_and_messages():
    source = """class A extends B {
  constructor() { super() }
  size(kind: 'big' | 7) { if (kind) throw new Error('no'); return [1].map((n) => n * 2) }
}"""
    found = faults_in("a.ts", source)
    assert [name[:5] for name in found if "emptied" in name] == ["`size"]
    assert not [name for name in found if name.startswith(("`big", "`7", "`no"))]
    assert {"`n * 2` changed to `n + 2`", "`(kind)` changed to `(true || ((kind)))`"} < found.keys()


def test_elixir_faults_empty_both_forms_of_body():
    source = """defmodule A do
  @doc "Words"
  def f(a), do: g(a)
  defp g(a) do
    if a, do: true
  end
end"""
    found = faults_in("a.ex", source)
    assert "def f(a), do: nil" in found["`def f(a), do: g(a)` emptied"]
    assert "defp g(a) do nil end" in found["`defp g(a) do` emptied"]
    assert found.keys() > {"`true` changed to `false`", "`a` changed to `(false && (a))`"}
    assert "`Words` changed to `Words?`" not in found
