import sys

if not sys.flags.safe_path:
    del sys.path[0]  # `python -m` put the project here, and a check must import none of it

from surfex.cli.main import main

main()
