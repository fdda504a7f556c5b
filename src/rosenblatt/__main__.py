from rosenblatt.cli import main

main()
