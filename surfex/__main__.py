from surfex.cli.main import main

main()
