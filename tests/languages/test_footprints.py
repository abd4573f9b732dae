"""Which edits make a tagged test due, which edit it, and which leave it alone."""

import pytest

from surfex.model.footprints import ALL_CODE
from tests.languages.scanning import effect_of, footprint, scanner
from tests.scan.python.snapshots import Cache, edited

GO = {
    "go.mod": "module example.invalid/shop\n",
    "fee/fee.go": """
        package fee
        import ("embed"; "fmt"; "os"; "example.invalid/shop/rates")
        //go:embed zones
        var zones embed.FS
        var base = compute()
        const unused = 100
        type Rounder interface{ Round(int) int }
        type Up struct{}
        func (Up) Round(n int) int { return n + 101 }
        type Down struct{}
        func (Down) Round(n int) int { return n - 102 }
        type Money int
        func (m Money) String() string { return "103" }
        func compute() int { return 104 }
        func Public(n int) int { return n * 105 }
        func Unrelated() int { return 106 }
        func Fee(r Rounder) string {
            zones.Open("x"); os.ReadFile("limits.json")
            total := r.Round(Public(base + rates.Table["a"]))
            return fmt.Sprint(Money(total))
        }
        """,
    "fee/limits.json": "107",
    "fee/other.json": "108",
    "fee/zones/eu.txt": "109",
    "rates/rates.go": "package rates\nvar Table = map[string]int{}",
    "rates/setup.go": 'package rates\nfunc init() { Table["a"] = 110 }',
    "other/other.go": "package other\nfunc init() { println(111) }",
    "fee/fee_test.go": """
        package fee
        import ("os"; "path/filepath"; "testing")
        // surfex: verifies fee
        func TestFee(t *testing.T) {
            want, _ := os.ReadFile(filepath.Join("testdata", "small" + ".golden"))
            if Fee(Up{}) != string(want) { t.Fail() }
        }
        func TestOther(t *testing.T) { Unrelated(); t.Log(112) }
        """,
    "fee/testdata/small.golden": "113",
    "fee/testdata/large.golden": "114",
    "fee/testdata/TestFee/case.snap": "115",
}

SCRIPT = {
    "package.json": """{"devDependencies": {"lodash": "1"},
        "jest": {"setupFiles": ["<rootDir>/test/setup.js"],
            "collectCoverageFrom": ["src/apart.ts"]}}""",
    "src/index.ts": "export {fee} from './fee'\nexport {unrelated} from './unrelated'",
    "src/fee.ts": """
        import _ from 'lodash'
        import rates from './rates.json'
        import './register'
        import './fee.css'
        const loaded = start()
        const unused = 100
        function start() { return 101 }
        class Money { toString() { return '102' } }
        class Unused { toString() { return '103' } }
        export function rounded(n) { return n + 104 }
        export function other() { return 105 }
        export async function fee(n) {
          const {tax} = await import('./tax')
          return `${new Money(rounded(n) + rates.a + tax(read(`data/${n}.csv`)))}`
        }
        """,
    "src/rates.json": '{"a": 106}',
    "src/register.ts": "globalThis.ready = 107",
    "src/tax.ts": "export const tax = () => 108",
    "src/unrelated.ts": "export const unrelated = () => 109",
    "src/apart.ts": "console.log(110)\nexport const fee = () => 0",
    "src/prepared.ts": "export const prepare = () => 111",
    "src/fee.css": "112",
    "data/1.csv": "113",
    "test/setup.js": "require('../src/prepared').prepare(114)",
    "test/fixtures/cart.txt": "115",
    "test/fee.test.ts": """
        import fs from 'fs'
        import {fee} from '../src'
        describe('fee', () => {
          // surfex: verifies fee
          it('is small', () => {
            fs.writeFileSync('README.md', '')
            expect(fee(fs.readFileSync(`${__dirname}/fixtures/cart.txt`))).toMatchSnapshot()
          })
          it('is large', () => expect(116).toMatchSnapshot())
        })
        """,
    "test/__snapshots__/fee.test.ts.snap": """
        exports[`fee is large 1`] = `117`;
        exports[`fee is small 1`] = `118`;
        """,
    "README.md": "119",
}

ELIXIR = {
    "mix.exs": "defmodule Shop.MixProject do\ndef application, do: [mod: {Shop.App, []}]\nend",
    "config/config.exs": "config :shop, rounder: Shop.Up, limit: 100",
    "lib/fee.ex": """
        defmodule Shop.Fee do
          require Shop.Macros
          @external_resource "priv/rates.txt"
          def fee(n), do: n |> public() |> Shop.Macros.double() |> Shop.Size.of() |> to_money()
          def public(n), do: Application.get_env(:shop, :rounder).round(n) + 101
          def unrelated, do: 102
          defp to_money(n), do: "#{%Shop.Money{n: n}}" <> Shop.Pipeline.call(n)
        end
        """,
    "lib/app.ex": """
        defmodule Shop.App do
          def start(_, _), do: Supervisor.start_link([Shop.Server], [])
        end
        defmodule Shop.Server do
          use GenServer
          def handle_call(_, _, state), do: {:reply, 103, state}
        end
        """,
    "lib/up.ex": "defmodule Shop.Up do def round(n), do: n + 104 end",
    "lib/down.ex": "defmodule Shop.Down do def round(n), do: n - 105 end",
    "lib/macros.ex": "defmodule Shop.Macros do defmacro double(n), do: quote(do: 106) end",
    "lib/size.ex": "defprotocol Shop.Size do def of(n) end",
    "lib/sizes.ex": "defimpl Shop.Size, for: Integer do def of(_), do: 107 end",
    "lib/money.ex": "defmodule Shop.Money do defstruct n: 108 end",
    "lib/chars.ex": 'defimpl String.Chars, for: Shop.Money do def to_string(_), do: "109" end',
    "lib/pipeline.ex": """
        defmodule Shop.Pipeline do
          use Plug.Builder
          plug :step
          defp step(_, _), do: 110
        end
        """,
    "priv/rates.txt": "111",
    "test/fixtures/fee.txt": "112",
    "test/fee_test.exs": """
        defmodule FeeTest do
          use ExUnit.Case
          @tag verifies: "fee"
          test "fee", do: assert Shop.Fee.fee(1) == File.read!("test/fixtures/fee.txt")
          test "other", do: assert Shop.Fee.unrelated() == 113
        end
        """,
}


@pytest.mark.parametrize(
    ("files", "due", "edits"),
    [
        (GO, [101, 103, 104, 105, 107, 109, 110, 114], [113, 115]),
        (SCRIPT, [101, 102, 104, 106, 107, 108, 111, 112, 113, 119], [114, 115, 118]),
        (ELIXIR, [100, 101, 103, 104, 106, 107, 108, 109, 110, 111], [112]),
    ],
    ids=["go", "ts", "elixir"],
)
def test_each_number_counts_only_if_the_test_may_reach_it(files, due, edits):
    numbers = [n for n in range(100, 120) if str(n) in "".join(files.values())]
    expected = dict.fromkeys(numbers, "current") | dict.fromkeys(due, "due")
    found = {n: effect_of(files, (str(n), "999")) for n in numbers}
    assert found == expected | dict.fromkeys(edits, "edited")


@pytest.mark.parametrize(
    ("files", "change"),
    [
        (GO, {"rates/zz.go": "package rates\nfunc init() { Other = 1 }"}),
        (GO, {"rates/aa.go": 'package rates\nimport _ "example.invalid/shop/other"'}),
        (GO, {"fee/more.go": 'package fee\nfunc (Money) Error() string { return "" }'}),
        (GO, {"fee/more_test.go": "package fee\nvar started = start()"}),
        (GO, {"fee/zones/us.txt": ""}),
        (GO, {"fee/fee_amd64.s": ""}),
        (GO, {"go.mod": "module example.invalid/shop\ngo 1.22\n"}),
        (GO, ("package rates\nfunc", "//go:build windows\n\npackage rates\nfunc")),
        (SCRIPT, ("{fee} from './fee'", "{fee} from './apart'")),
        (SCRIPT, ("export async function fee", "async function fee")),
        (SCRIPT, ("const unused = 100", "const unused = boom()")),
        (SCRIPT, ("const unused = 100", "const unused = rates; unused.a = 0")),
        (SCRIPT, ("class Money {", "class Money { valueOf() {}")),
        (SCRIPT, ("return 105", "return require('./gone').x")),
        (SCRIPT, ('"lodash": "1"', '"lodash": "2"')),
        (SCRIPT, {"jest.config.js": ""}),
        (SCRIPT, {"__mocks__/lodash.js": ""}),
        (SCRIPT, {"src/__mocks__/tax.ts": ""}),
        (SCRIPT, {"data/2.csv": ""}),
        (ELIXIR, ("use GenServer", "use GenServer\ndef handle_info(_, _), do: 1")),
        (ELIXIR, {"lib/more.ex": "defimpl Shop.Size, for: Any do end"}),
        (ELIXIR, {"lib/more.ex": "defimpl Inspect, for: Shop.Money do end"}),
        (ELIXIR, {"lib/more.ex": "defimpl String.Chars, for: Tuple do end"}),
        (ELIXIR, {"priv/repo/migrations/1_add.exs": ""}),
        (ELIXIR, {"config/test.exs": ""}),
    ],
)
def test_what_is_added_or_rewired_around_the_code_makes_it_due(files, change):
    assert effect_of(files, change) == "due"


@pytest.mark.parametrize(
    ("files", "change"),
    [
        (GO, ("total", "sum")),
        (GO, ("func Unrelated", "// A comment.\nfunc New() {}\n\nfunc Unrelated")),
        (GO, {"fee/new.go": 'package fee\nimport "fmt"\nfunc New() { fmt.Println() }'}),
        (GO, ("func TestOther", "func TestNew(t *testing.T) {}\nfunc TestOther")),
        (SCRIPT, ("'./tax')", '"./tax");  // lazily')),
        (SCRIPT, ("export function other", "export function added() {}\nexport function other")),
        (SCRIPT, ("it('is large'", "it('is new', () => {})\nit('is large'")),
        (ELIXIR, ("def unrelated", '@doc "New."\ndef added, do: 1\ndef unrelated')),
        (ELIXIR, ('test "other"', 'test "new", do: 1\ntest "other"')),
    ],
)
def test_layout_and_new_neighbours_make_nothing_due(files, change):
    assert effect_of(files, change) == "current"


@pytest.mark.parametrize(
    ("files", "old", "new", "elsewhere"),
    [
        (GO, '"embed";', '"embed"; "os/exec"); var c = exec.Command("go"); import (', "111"),
        (SCRIPT, "import('./tax')", "import(`./${n}`)", "110"),
        (SCRIPT, "from 'lodash'", "from '@/aliased'", "110"),
        (SCRIPT, "from 'lodash'", "from '../dist/built.js'", "110"),
        (SCRIPT, "start() {", "start() { require('node:child_process').fork('x');", "110"),
        (ELIXIR, "+ 101", '+ Module.concat(Shop, "Down").round(n)', "105"),
        (ELIXIR, "Plug.Builder", "Phoenix.Controller", "105"),
    ],
)
def test_where_the_source_does_not_show_what_runs_all_the_code_counts(files, old, new, elsewhere):
    blind = edited(files, old, new)
    assert ALL_CODE in footprint(blind)[0].keys() - footprint(files)[0].keys()
    assert effect_of(blind, (elsewhere, "999")) == "due"


def test_an_excluded_file_that_cannot_be_read_counts_whole_and_hides_what_runs():
    def load(source):
        found = scanner({**SCRIPT, "src/tax.ts": source}, excluded=["src/tax.ts"])
        parts = found.footprint("test/fee.test.ts::fee > is small").parts
        assert {ALL_CODE, "src/tax.ts::"} <= set(parts)
        return found.part_versions("src/tax.ts")[""]

    assert load(")) 1") != load(")) 2")


def test_a_test_that_lists_a_folder_expects_all_that_is_in_it():
    listing = edited(GO, "want, _ :=", 'os.ReadDir("testdata"); want, _ :=')
    assert effect_of(listing, ("114", "999")) == "edited"


@pytest.mark.parametrize(("files", "path"), [(GO, "fee/fee.go"), (SCRIPT, "src/fee.ts")])
def test_the_versions_of_parts_need_no_source_that_is_cached(files, path):
    cache = Cache()
    first = dict(scanner(files, cache).part_versions(path))
    again = scanner(files, cache)
    assert dict(again.part_versions(path)) == first
    assert path not in again.names.sources.snapshot.opened
    assert again.part_locations(path)["unused"].file == path


def test_a_go_package_of_test_helpers_is_part_of_the_test():
    helper = 'package testutil\nimport "testing"\nfunc Check(t *testing.T) { t.Log(120) }\n'
    test = """package fee
        import ("testing"; "example.invalid/demo/testutil")
        // surfex: verifies fee
        func TestFee(t *testing.T) { testutil.Check(t) }
        """
    files = {**GO, "go.mod": "module example.invalid/demo\n", "testutil/check.go": helper}
    assert effect_of({**files, "fee/fee_test.go": test}, ("120", "999")) == "edited"
