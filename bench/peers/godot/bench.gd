# Opens the city in Godot 4, headless, and moves its blocks. Usage: godot --headless --path PROJECT -s bench.gd -- BLOCKS
extends SceneTree

# In each frame SceneTree emits process_frame, flushes transform changes (which computes the world matrix of every
# changed mesh), and then calls _process. So the time from process_frame to `flushed` spans the transform update.
class Probe extends Node:
	signal flushed
	func _process(_delta):
		flushed.emit()

const NODES_IN_BLOCK := 101
const FRAMES := 5

var blocks := int(OS.get_cmdline_user_args()[0])
var workload := "city%d" % blocks
var probe := Probe.new()
var started: int

func _initialize():
	root.add_child(probe)
	run()

func resident() -> float:
	return float(FileAccess.open("/proc/self/statm", FileAccess.READ).get_line().split(" ")[1]) * 4096

func report(measure: String, value: float, unit: String):
	print(JSON.stringify({"peer": "godot", "workload": workload, "measure": measure, "value": value, "unit": unit}))

func start():
	started = Time.get_ticks_usec()

func stop(measure: String):
	report(measure + "_wall", (Time.get_ticks_usec() - started) / 1e3, "ms")

func require(ok: bool, what: String):
	if not ok:
		printerr("check failed: ", what)
		OS.kill(OS.get_process_id())

func cap_is_right(city: Node, block: int, lift: float) -> bool:
	var side := ceili(sqrt(blocks))
	var expected := Vector3(block % side * 50 + 16.5, 4.125 + (block + 1) / 16384.0 + lift, block / side * 50 + 2)
	return city.get_child(block).get_node("lamp3/pole/arm/head/cap").global_position.distance_to(expected) < 1e-3

func run():
	await process_frame
	var before := resident()
	var other_nodes := get_node_count() + 1
	start()
	var city: Node = load("res://%s.tscn" % workload).instantiate()
	root.add_child(city)
	await probe.flushed
	stop("load")
	var nodes := get_node_count() - other_nodes
	report("rss_per_node", (resident() - before) / nodes, "B")
	require(nodes == blocks * NODES_IN_BLOCK and cap_is_right(city, blocks - 1, 0), "the city")

	var tops := city.get_children()
	for percent in [1, 100]:
		for frame in FRAMES:
			await process_frame
			start()
			for i in range(frame % (100 / percent), blocks, 100 / percent):
				tops[i].position.y += 1
			await probe.flushed
			stop("frame_%dpct" % percent)
	require(cap_is_right(city, 0, FRAMES + 1), "the cap's position after the frames")
	quit()
