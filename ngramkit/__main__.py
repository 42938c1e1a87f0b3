from ngramkit.cli.main import main

main(prog_name="ngramkit")
