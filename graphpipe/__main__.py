from graphpipe.cli import main

main()
