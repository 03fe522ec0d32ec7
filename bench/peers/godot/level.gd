# Opens a scene in Godot 4, headless. Usage: godot --headless --path PROJECT -s level.gd -- WORKLOAD res://SCENE
extends SceneTree

func _initialize():
	var arguments := OS.get_cmdline_user_args()
	ResourceLoader.set_abort_on_missing_resources(false)
	await process_frame
	var started := Time.get_ticks_usec()
	root.add_child(load(arguments[1]).instantiate())
	var elapsed := (Time.get_ticks_usec() - started) / 1e3
	print(JSON.stringify({"peer": "godot", "workload": arguments[0], "measure": "load_wall", "value": elapsed, "unit": "ms"}))
	quit()
