from wm_control.cli import main

main(prog_name="wm")
