from ngramkit.cli.main import run

run()
