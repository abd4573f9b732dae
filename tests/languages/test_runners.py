"""Which failures are red, and which runs are green, with each language's real runner."""

import os
import re
import sys
from dataclasses import replace

import pytest

from tests.languages.projects import ELIXIR, GO, JEST, NODE, VITEST, outcomes
from tests.languages.toolchains import (
    RECENT_NODE,
    needs_elixir,
    needs_go,
    needs_jest,
    needs_node,
    needs_recent_node,
    needs_vitest,
)


def go_tests(*functions, package="wren"):
    return "\n".join([f"package {package}", 'import "testing"', *functions])


def go_test(name, body):
    return f"func Test{name}(t *testing.T) {{ {body} }}"


def elixir_tests(*statements, module="WrenTest"):
    return "\n".join([f"defmodule {module} do", "use ExUnit.Case", *statements, "end"])


def with_code(project, repo, files, config=""):
    return project.start(repo, {project.code_file: project.code, **files}, config)


def runner(language, *command):
    words = ", ".join(f"'{word}'" for word in command)
    return f"[runners]\n{language} = [{words}]\n"


def as_commonjs(source):
    source = re.sub(r"import (?:\* as )?(.*) from (.*)", r"const \1 = require(\2)", source)
    return source.replace(" as ", ": ").replace("import(", "require(")


@needs_go
class TestGo:
    def test_a_compile_error_is_red_only_for_the_tests_that_use_the_missing_name(self, repo):
        tests = go_tests(
            go_test("Function", "Send()"),
            go_test("Helper", "helper()"),
            go_test("Method", "Queue{}.Put()"),
            go_test("Field", "_ = Queue{Size: 1}"),
            go_test("Neighbour", "Fits(nil)"),
            go_test("ForgotAnImport", "fmt.Println()"),
            go_test("WrongArguments", "Fits(1, 2)"),
            "func helper() { Recv() }",
        )
        other = go_tests(go_test("Elsewhere", ""), package="other")
        queue = "package wren\ntype Queue struct{}"
        with_code(GO, repo, {GO.test_file: tests, "wren/q.go": queue, "other/o_test.go": other})
        assert "undefined: Send" in repo.surfex("test", code=1)
        assert outcomes(repo) == {
            **{f"Test{name}": "failed" for name in ("Function", "Helper", "Method", "Field")},
            **{
                f"Test{name}": "error" for name in ("Neighbour", "ForgotAnImport", "WrongArguments")
            },
            "TestElsewhere": "passed",
        }

    def test_the_tests_after_a_panic_still_run(self, repo):
        skipped_row = 't.Run("a", func(t *testing.T) { t.Skip() })'
        tests = go_tests(
            'import "os"',
            go_test("Skips", "t.Skip()"),
            go_test("SkipsEveryRow", skipped_row),
            go_test("SkipsOneRow", f'{skipped_row}; t.Run("b", func(*testing.T) {{}})'),
            go_test("Panics", 'if os.Getenv("BREAK") != "" { panic(0) }'),
            go_test("After", ""),
        )
        with_code(GO, repo, {GO.test_file: tests}).surfex("test")
        repo.run("git", "surfex", "test", env={"BREAK": "1"}, code=1)
        assert outcomes(repo) == {
            "TestSkips": "skipped",
            "TestSkipsEveryRow": "skipped",
            "TestSkipsOneRow": "passed",
            "TestPanics": "failed",
            "TestAfter": "passed",
        }

    def test_suite_methods_and_examples_are_judged_apart_and_a_left_out_test_is_no_error(
        self, repo
    ):
        runs_methods = """
            for v, i := reflect.ValueOf(s), 0; i < v.NumMethod(); i++ {
                name, method := v.Type().Method(i).Name, v.Method(i)
                t.Run(name, func(t *testing.T) { s.t = t; method.Call(nil) })
            }
            """
        tests = go_tests(
            'import "reflect"',
            "type S struct{ t *testing.T }",
            go_test("Suite", f"s := &S{{}}\n{runs_methods}"),
            "func (s *S) TestFails() { s.t.Fail() }",
            "// surfex: verifies too-long\nfunc (s *S) TestPasses() {}",
            "func ExampleFits() {\n// Output: nothing is printed\n}",
        )
        tagged = "//go:build slow\n\n"
        files = {
            GO.test_file: tests,
            "wren/slow_test.go": tagged + go_tests(go_test("Slow", "")),
            "broken/a_test.go": go_tests(go_test("Red", "Send()")),
            "broken/slow_test.go": tagged + go_tests(go_test("BesideIt", "")),
        }
        with_code(GO, repo, files).surfex("test", "too-long")
        assert outcomes(repo)["TestPasses"] == "passed"
        repo.surfex("test", code=1)
        assert outcomes(repo) == {
            **dict.fromkeys(["TestSuite", "TestFails", "ExampleFits", "TestRed"], "failed"),
            **dict.fromkeys(["TestSlow", "TestBesideIt"], "skipped"),
            "TestPasses": "passed",
        }

    def test_a_cached_result_is_not_green(self, repo):
        drops_count = 'exec go test -json "$3"'
        config = runner("go", "sh", "-c", drops_count, "sh")
        with_code(GO, repo, {GO.test_file: GO.test}, config).run("go", "test", "-json", "./...")
        assert "did not report" in repo.surfex("test", code=1)
        assert outcomes(repo) == {"TestOneTooMany": "skipped"}

    def test_a_deviation_may_fail_and_runs_despite_its_skip_when_asked_for(self, repo):
        skips = 'if os.Getenv("SURFEX_DEVIATIONS") == "" { t.Skip() }; t.Fail()'
        tests = go_tests(
            'import "os"',
            f"// surfex: deviation #1\n{go_test('Deviates', skips)}",
            go_test("Fails", "t.Fail()"),
        )
        with_code(GO, repo, {"svc/go.mod": "module example.invalid/svc", "svc/a_test.go": tests})
        repo.surfex("test", "--deviations")
        assert outcomes(repo) == {"TestDeviates": "failed", "TestFails": "absent"}


@needs_elixir
class TestElixir:
    def test_a_failure_is_red_only_in_the_body_or_for_want_of_a_name(self, repo):
        def group(name, setup):
            return f'describe "{name}" do\n{setup}\ntest "{name}", do: :ok\nend'

        tests = elixir_tests(
            'test "passes: é\\t", do: :ok',
            'test "calls a missing function", do: Wren.send()',
            'test "lacks a dependency", do: Absent.call()',
            '@tag :skip\ntest "skipped", do: :ok',
            'for n <- [1, 2], do: test("row #{n}", do: assert(unquote(n) == 1))',
            group("broken setup", 'setup do: raise("no")'),
            group("setup wants a name", "setup do: [queue: Wren.Queue.new()]"),
            group("broken teardown", 'setup do: on_exit(fn -> raise("no") end)'),
        )
        all_broken = elixir_tests(
            'setup_all do: raise("no")', 'test "invalid", do: :ok', module="B"
        )
        with_code(ELIXIR, repo, {ELIXIR.test_file: tests, "test/b_test.exs": all_broken})
        repo.surfex("test", code=1)
        errors = "lacks a dependency", "broken setup", "broken teardown", "invalid"
        assert outcomes(repo) == {
            "é\t": "passed",
            "skipped": "skipped",
            **dict.fromkeys(
                ["calls a missing function", "setup wants a name", "row ${}"], "failed"
            ),
            **dict.fromkeys(errors, "error"),
        }

    @pytest.mark.parametrize(
        "use", ["%Wren.Stack{}", "%Wren.Queue{size: 1}", "(import Wren; send(1, 2, 3))"]
    )
    def test_a_compile_error_is_red_only_for_the_tests_that_use_the_missing_name(self, repo, use):
        tests = elixir_tests(f'test "user", do: {use}', 'test "neighbour", do: Wren.fits?("")')
        queue = "defmodule Wren.Queue do defstruct [] end"
        with_code(ELIXIR, repo, {ELIXIR.test_file: tests, "lib/queue.ex": queue})
        repo.surfex("test", code=1)
        assert outcomes(repo) == {"user": "failed", "neighbour": "error"}

    def test_an_edit_that_mix_would_not_notice_is_compiled(self, repo):
        with_code(ELIXIR, repo, {ELIXIR.test_file: ELIXIR.test}).surfex("test")
        before = os.stat(repo.path / ELIXIR.code_file)
        repo.edit(ELIXIR.code_file, "512", "999")
        os.utime(repo.path / ELIXIR.code_file, ns=(before.st_atime_ns, before.st_mtime_ns))
        repo.surfex("test", code=1)

    def test_only_the_skipped_tests_that_deviate_are_run(self, repo):
        tests = elixir_tests(
            'describe "a: b" do',
            '@tag deviation: "#1", skip: "known"\ntest "deviates", do: flunk()',
            '@tag :skip\ntest "hangs", do: System.halt(3)',
            "end",
        )
        with_code(ELIXIR, repo, {ELIXIR.test_file: tests}).surfex("test", "--deviations")
        assert outcomes(repo) == {"deviates": "failed", "hangs": "absent"}


SCRIPT_CASES = """
    import {{describe, test, {before} as before, beforeEach, afterEach}} from '{runner}'
    import * as wren from '../src/wren.js'
    describe('a "group" <&>', () => {{
      test('passes\\non two lines', () => {{}})
      test('calls a missing function', () => wren.send())
      test('lacks a dependency', () => import('absent' + ''))
      test.skip('skipped', () => {{}})
      test.{fails}('expected to fail', () => {{ throw Error() }})
      for (const n of [1, 2]) test(`row ${{n}}`, () => {{ if (n > 1) throw Error('\\0') }})
    }})
    describe('b', () => {{
      before(() => {{ throw Error() }})
      test('broken setup', () => {{}})
    }})
    describe('c', () => {{
      before(() => new wren.Queue())
      test('setup wants a name', () => {{}})
    }})
    describe('d', () => {{
      beforeEach(() => {{ throw Error() }})
      test('broken for each', () => {{}})
    }})
    describe('e', () => {{
      beforeEach(() => new wren.Queue())
      test('each wants a name', () => {{}})
    }})
    describe('f', () => {{
      beforeEach(() => {{}})
      afterEach(() => {{ throw Error() }})
      test('broken teardown', () => {{}})
      test('fails before its teardown', () => {{ throw Error() }})
    }})
    """
UNLOADABLE = """
    import {{test}} from '{runner}'
    import {{fits}} from '../src/wren.js'
    import {{put}} from '../src/queue.js'
    import {{pop}} from '../src/stack.js'
    test('wants one', () => put())
    test('wants another', () => pop())
    test('neighbour', () => fits(''))
    """


@pytest.mark.parametrize(
    ("project", "words"),
    [
        pytest.param(
            NODE, {"runner": "node:test", "before": "before", "fails": "todo"}, marks=needs_node
        ),
        pytest.param(
            VITEST,
            {"runner": "vitest", "before": "beforeAll", "fails": "fails"},
            marks=needs_vitest,
        ),
        pytest.param(
            JEST,
            {"runner": "@jest/globals", "before": "beforeAll", "fails": "failing"},
            marks=needs_jest,
        ),
    ],
    ids=["node", "vitest", "jest"],
)
def test_in_javascript_a_failure_is_red_only_in_the_body_or_for_want_of_a_name(
    repo, project, words
):
    second = project.test_file.replace("wren", "second")
    files = {project.test_file: SCRIPT_CASES.format(**words), second: UNLOADABLE.format(**words)}
    if project is JEST:
        files = {path: as_commonjs(source) for path, source in files.items()}
    with_code(project, repo, files).surfex("test", code=1)
    reds = "calls a missing function", "row ${}", "setup wants a name", "wants one", "wants another"
    errors = "lacks a dependency", "broken setup", "broken for each", "broken teardown", "neighbour"
    assert outcomes(repo) == {
        "passes\non two lines": "passed",
        **dict.fromkeys(["skipped", "expected to fail"], "skipped"),
        **dict.fromkeys([*reds, "each wants a name", "fails before its teardown"], "failed"),
        **dict.fromkeys(errors, "error"),
    }


@needs_vitest
def test_in_vitest_namesakes_share_no_red_and_a_broken_fixture_is_none(repo):
    tests = """
        import {describe, test} from 'vitest'
        const A = 'a', B = 'b'
        function send() {}
        function recv() {}
        describe(send, () => { test('works', () => { throw Error() }) })
        describe(recv.name, () => { test('works', () => {}) })
        describe(A, () => { test('is unclear', () => { throw Error() }) })
        describe(B, () => { test('is unclear', () => {}) })
        const withQueue = test.extend({ queue: async ({}, use) => { throw Error() } })
        withQueue('has a broken fixture', ({queue}) => {})
        test('has a broken hook', () => {})
        // surfex: verifies too-long
        test('has no snapshot', ({expect}) => expect(1).toMatchSnapshot())
        """
    files = {
        VITEST.test_file: tests,
        "vitest.config.js": "export default {test: {setupFiles: ['./setup.js']}}",
        "setup.js": """
            import {beforeEach} from 'vitest'
            beforeEach(({task}) => { if (task.name.endsWith('hook')) throw Error() })
            """,
    }
    with_code(VITEST, repo, files).surfex("test", code=1)
    found = {it["test"].partition("::")[2]: it["outcome"] for it in repo.json("runs")["tests"]}
    errors = "A > is unclear", "B > is unclear", "has a broken fixture", "has a broken hook"
    assert found == {
        "send > works": "failed",
        "recv > works": "passed",
        **dict.fromkeys([*errors, "has no snapshot"], "error"),
    }


@needs_jest
def test_jest_is_run_as_the_packages_script_runs_it_and_writes_no_snapshot(repo):
    script = "lint && LIMIT=5 node --experimental-vm-modules jest -c jest.unit.json --coverage"
    files = {
        "package.json": f'{{"type": "module", "scripts": {{"test": "{script}"}}}}',
        "jest.unit.json": '{"globals": {"unit": true}, "transform": {}}',
        JEST.test_file: """
            import 'node:fs'
            it('is set up', () => expect([unit, process.env.LIMIT]).toEqual([true, '5']))
            it('has no snapshot', () => expect(1).toMatchSnapshot())
            """,
    }
    with_code(JEST, repo, files).surfex("test", code=1)
    assert outcomes(repo) == {"is set up": "passed", "has no snapshot": "error"}
    assert not list(repo.path.glob("__tests__/__snapshots__"))


@pytest.mark.parametrize(
    ("node", "marked"),
    [
        pytest.param("node", "test.todo", marks=needs_node),
        pytest.param(RECENT_NODE, "test.expectFailure", marks=needs_recent_node),
    ],
    ids=["usual", "recent"],
)
def test_node_runs_a_path_with_brackets_and_an_expected_failure_is_not_green(repo, node, marked):
    tests = f"""
        import {{test}} from 'node:test'
        test('runs', () => {{}})
        {marked}('fails', () => {{ throw Error() }})
        """
    config = runner("typescript", node, "--test")
    with_code(NODE, repo, {"test/[id]/page.test.js": tests}, config).surfex("test")
    assert outcomes(repo) == {"runs": "passed", "fails": "skipped"}


@needs_node
class TestNode:
    def start(self, repo, *statements, config=""):
        head = "import {test} from 'node:test'\nimport * as wren from '../src/wren.js'"
        return with_code(NODE, repo, {NODE.test_file: "\n".join([head, *statements])}, config)

    def test_a_test_that_fails_after_its_subtests_pass_is_red(self, repo):
        body = "async (t) => { await t.test('inner', () => {}); throw Error() }"
        self.start(repo, f"test('outer', {body})").surfex("test", code=1)
        assert outcomes(repo) == {"outer": "failed"}

    def test_a_test_whose_subtests_are_all_skipped_is_not_green(self, repo):
        self.start(repo, "test('outer', (t) => t.test('inner', (t) => t.skip()))").surfex("test")
        assert outcomes(repo) == {"outer": "skipped"}

    def test_a_run_that_reports_nothing_is_not_green(self, repo):
        self.start(repo, "process.exit(0)", "test('a', () => {})")
        assert "did not report them: test/wren.test.js::a" in repo.surfex("test", code=1)
        assert outcomes(repo) == {"a": "skipped"}

    def test_a_crash_on_import_is_not_red_even_for_a_test_that_lacks_a_name(self, repo):
        self.start(repo, "test('a', () => wren.send())").append(NODE.code_file, "throw Error()")
        repo.surfex("test", code=1)
        assert outcomes(repo) == {"a": "error"}

    def test_a_run_is_void_if_a_source_is_written_while_it_runs(self, repo):
        rewrite = "fs.writeFileSync('src/wren.js', fs.readFileSync('src/wren.js'))"
        self.start(repo, "import fs from 'node:fs'", f"test('a', () => {rewrite})")
        assert "void: src/wren.js changed while the tests ran" in repo.surfex("test", code=1)
        assert outcomes(repo) == {"a": "absent"}

    def test_a_deviation_does_not_excuse_a_failing_test_that_the_scan_cannot_find(self, repo):
        fails = "() => { throw Error() }"
        self.start(repo, "// surfex: deviation #1", f"test('deviates', {fails})").surfex("test")
        repo.append(NODE.test_file, f"\nfunction more() {{ test('hidden', {fails}) }}\nmore()")
        assert "in the source: test/wren.test.js::hidden" in repo.surfex("test", code=1)

    def test_a_unit_is_judged_by_its_own_tests(self, repo):
        tagged = "// surfex: verifies too-long\ntest('tagged', () => {})"
        self.start(repo, tagged, "test('other', () => { throw Error() })").surfex("test", "limits")
        assert outcomes(repo) == {"tagged": "passed", "other": "absent"}
        assert "no test was found" in repo.surfex("test", "--deviations", code=1)

    def test_any_command_that_writes_junit_xml_will_do(self, repo):
        options = "--test-reporter=junit", "--test-reporter-destination={report}"
        config = runner("typescript", "node", "--test", *options)
        with_code(NODE, repo, {NODE.test_file: NODE.test}, config).surfex("test")
        assert outcomes(repo) == {"one too many": "passed"}


@pytest.mark.parametrize(
    ("project", "config", "message"),
    [
        (GO, runner("go", "no-such-go"), "cannot run no-such-go"),
        (replace(GO, scaffold={}), "", "has no go.mod above it"),
        (GO, runner("golang", "go"), "`runners.golang` is no language"),
        (ELIXIR, runner("elixir", "make"), 'must have the word "mix"'),
    ],
)
def test_a_runner_that_cannot_be_used_is_refused(repo, project, config, message):
    with_code(project, repo, {project.test_file: project.test}, config)
    assert message in repo.refused("test")


def test_a_project_of_another_language_with_no_tests_yet_does_not_start_pytest(repo):
    assert "no test was found" in with_code(GO, repo, {}).surfex("test", code=1)


@pytest.mark.parametrize("program", ["pass", 'open(__import__("sys").argv[1], "w").write("<")'])
def test_a_runner_that_leaves_no_readable_report_makes_nothing_green(repo, program):
    config = runner("typescript", sys.executable, "-c", program, "{report}")
    with_code(NODE, repo, {NODE.test_file: NODE.test}, config).surfex("test", code=1)
    assert outcomes(repo) == {"one too many": "skipped"}
