defmodule Surfex.ExUnitFormatter do
  @moduledoc """
  Writes a line for each test to the file that `git surfex test` names: its id, its outcome and
  its failures, each percent-encoded. It is loaded by `elixir -r`, so projects need no dependency.
  """

  use GenServer

  @impl true
  def init(_options), do: File.open(System.fetch_env!("SURFEX_REPORT"), [:append])

  # A doctest is no item, so only its failure matters.
  @impl true
  def handle_cast({:test_finished, %{state: nil, tags: %{test_type: :doctest}}}, file),
    do: {:noreply, file}

  def handle_cast({:test_finished, test}, file) do
    {outcome, failures} = outcome(test.state)
    fields = [id(test), outcome, Enum.map_join(failures, "\n", &message/1)]
    IO.binwrite(file, [Enum.map_join(fields, "\t", &URI.encode_www_form/1), "\n"])
    {:noreply, file}
  end

  def handle_cast(_event, file), do: {:noreply, file}

  @doc "Has ExUnit run only the tests in a file, each a module and a name on one line."
  def select(path) do
    ids =
      for line <- path |> File.read!() |> String.split("\n", trim: true),
          [module, name] = line |> String.split("\t") |> Enum.map(&URI.decode_www_form/1),
          type <- ["test", "property"],
          byte_size(name) < 240,
          into: MapSet.new(),
          do: {Module.concat([module]), String.to_atom("#{type} #{name}")}

    Application.put_env(:ex_unit, :only_test_ids, ids, persistent: true)
  end

  defp id(%{module: module, name: name, tags: tags}) do
    name = name |> Atom.to_string() |> String.replace_prefix("#{tags.test_type} ", "")

    case tags[:describe] do
      nil -> "#{inspect(module)}: #{name}"
      group -> "#{inspect(module)}: #{group}: #{String.replace_prefix(name, "#{group} ", "")}"
    end
  end

  defp outcome(nil), do: {"passed", []}
  defp outcome({:invalid, %{state: {:failed, failures}}}), do: {"error", failures}
  defp outcome({:invalid, _module}), do: {"error", []}

  defp outcome({:failed, failures}) do
    frames = Enum.flat_map(failures, fn {_kind, _reason, stack} -> stack end)
    {if(Enum.any?(frames, &callback?/1), do: "error", else: "failed"), failures}
  end

  defp outcome(_skipped_or_excluded), do: {"skipped", []}

  defp callback?({ExUnit.OnExitHandler, _function, _arity, _place}), do: true
  defp callback?({_module, function, _arity, _place}), do: "#{function}" =~ ~r/^__ex_unit/
  defp callback?(_frame), do: false

  defp message({kind, reason, stack}), do: Exception.format_banner(kind, reason, stack)
end

if path = System.get_env("SURFEX_SELECTION"), do: Surfex.ExUnitFormatter.select(path)
