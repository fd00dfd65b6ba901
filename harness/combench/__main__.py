from combench.cli.main import main

main()
