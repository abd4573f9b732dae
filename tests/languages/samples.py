"""A small library with its tests in each language, laid out as no formatter would leave it."""

ELIXIR = {
    "mix.exs": "defmodule Wren.MixProject do\nend\n",
    "lib/wren.ex": r"""
        defmodule Wren do
          @moduledoc "Messages."
          alias Wren.Queue
          @limit 512000
          @type message :: binary

          @doc "Queues a message."
          @spec send(Queue.t, message, keyword) :: term
          def send(queue,message,options \\ []) do
            if fits?(message), do: {:ok, Queue.put(queue, {message, options})},
            else: {:error, :"too_long"}
          end

          def recv(%Queue{items: [first|rest]} = queue), do: {first, %{queue | items: rest}}
          def recv(_), do: :empty

          def max_len(), do: @limit

          @doc false
          def debug(queue), do: inspect queue

          defmacro framed(<<size::binary()-size(2), _::binary>>), do: size
          defdelegate empty, to: Queue, as: :new

          defp fits?(message), do: (byte_size(message) <= @limit)
        end
        """,
    "lib/wren/queue.ex": r'''
        defmodule Wren.Queue do
          defstruct [ items: [] ]
          def new, do: %__MODULE__{}
          def put(queue, item) do %{queue | items: queue.items ++ [item]}; end
          def banner, do: """
                Queue #{0xff}
                  of 'words'
                """
        end
        ''',
    "test/support/factory.ex": """
        defmodule Wren.Factory do
          def message(size), do: String.duplicate("a", size)
          def other, do: :other
        end
        """,
    "test/wren_test.exs": """
        defmodule Wren.SendTest do
          use ExUnit.Case
          import Wren.Factory
          @moduletag verifies: "messaging"

          setup do: [queue: Wren.Queue.new]

          describe "sending" do
            @describetag verifies: ["sending", "spec.md#queues"]
            setup :filled

            @tag verifies: "too-long", deviation: "#119", skip: "known"
            test "refuses a long one", %{queue: queue} do
              assert {:error, _} = queue |> Wren.send(message 513)
            end
          end

          for size <- [1, 2] do
            test "takes #{size}" do
              assert Wren.max_len > unquote(size)
            end
          end

          defp filled(_context), do: [full: true]
        end
        """,
}

GO = {
    "go.mod": "module example.invalid/demo\n\ngo 1.19\n",
    "retry/retry.go": """
        // Package retry tries again.
        package retry

        import ("time"; "errors"; "example.invalid/demo/internal/clock")

        const MaxAttempts = 0X3
        const ( Linear Mode = iota; Doubling; )

        var ErrSpent = errors.New("spent")
        var hooks = map[string]int{}

        type Mode int

        type Config struct { Delay time.Duration; attempts int }

        func init() { hooks["start"] = 1 }

        // Do calls work until it succeeds.
        func Do(config Config, work func() (error)) (error) {
          for attempt := 0; (attempt < MaxAttempts); attempt++ {
            if (work() == nil) { return nil };
            clock.Sleep(config.Wait(attempt,))
          }
          return ErrSpent
        }

        func (c *Config) Wait(attempt int) time.Duration { return c.Delay*c.factor(attempt) }

        func (c Config) factor(attempt int) time.Duration { return 1<<attempt }

        func Hooks() int { for ; len(hooks) > 9; { }; return len(hooks) }

        func Reason() error { return &reason{} }

        type reason struct{}

        func (*reason) Error() string { return "because" }
        """,
    "internal/clock/clock.go": """
        package clock

        import "time"

        func Sleep(d time.Duration) { time.Sleep(d) }
        """,
    "retry/retry_test.go": """
        package retry_test

        import ("testing"; "example.invalid/demo/retry")

        // surfex: verifies attempts
        // surfex: verifies spec.md#Retry policy
        // surfex: deviation #119
        func TestDo(t *testing.T) {
          if err := retry.Do(retry.Config{Delay: 1}, succeed); err != nil { t.Fatal(err) }
        }

        func TestWait(t *testing.T) {
          config := fresh()
          if config.Wait(0) != 0 { t.Fail() }
        }

        func Testify(t *testing.T) {}
        func BenchmarkDo(b *testing.B) {}
        func succeed() error { return nil }
        func fresh() *retry.Config { return new(retry.Config) }
        """,
}

TYPESCRIPT = {
    "package.json": '{"name": "@birds/wren"}',
    "tsconfig.json": '{"compilerOptions": { // aliases\n"paths": {"@/*": ["./src/*"],}}}',
    "src/index.ts": """
        export * from './queue'
        export {send as post} from './send.js'
        export type {Message} from './send'
        """,
    "src/send.ts": """
        import {Queue} from '@/queue'
        import {size} from '../vendor/size'
        import limits from './limits.json'

        export interface Message { text: string, urgent?: boolean }
        export const MAX_LEN = 0XFF
        const fits = text => size(text) <= MAX_LEN && (text !== '' && text !== 'it\\'s')

        /** Queues a message. */
        export function send(queue: Queue, text: | string | (number),): boolean {
          if (!fits(text)) return false
          queue.put({'text': text, weight: 1.50}); return true
        }

        export const burst = () => (limits.burst)
        export default function () { return new Queue }
        """,
    "src/limits.json": '{"burst": 3}',
    "src/queue.ts": """
        const codecs = new Map()
        codecs.set('plain', 1)

        export class Queue {
          static CAPACITY = 10
          #items = []
          put(item) { if (this.#hasRoom()) this.#items.push(item) }
          get length() { return this.#items.length }
          take = () => this.#items.shift()
          #hasRoom() { return this.length < Queue.CAPACITY }
          private reset() { this.#items = [] }
        }

        export function codec(name) { return codecs.get(name) }
        """,
    "src/badge.tsx": """
        export const Badge = ({count}) => <span className='badge'>You have <b>{count}</b> messages waiting in the queue, and more of them may <i>still</i> come &amp; go</span>
        """,  # noqa: E501
    "test/helpers.ts": """
        export const text = (length) => 'a'.repeat(length)
        export const other = 1
        """,
    "test/send.test.ts": """
        import {beforeEach, describe, expect, it, test} from 'vitest'
        import {post, Queue} from '../src'
        import {text} from './helpers'

        // surfex: verifies sending
        describe('send', () => {
          let queue
          beforeEach(() => { queue = new Queue })

          // surfex: verifies too-long
          // surfex: deviation #119
          it('refuses a long one', () => { expect(post(queue, text(513))).toBe(false) })

          it.each([1, 2])('takes %i', (length) => {
            post(queue, text(length))
            expect(queue.take()).toBeDefined()
          })
        })

        for (const name of ['a', 'b']) test(`knows ${name}`, () => { expect(name).toBeTruthy() })
        """,
    "vendor/size.ts": "export const size = (text) => text.length\n",
}
