# Makes the scenes of project/ that Godot saves, and Godot's own answer for each scene in boxes/.
#   godot --headless --path tests/godot/project --import
#   godot --headless --path tests/godot/project -s ../make_project.gd
# The scenes nest three deep. Each level changes the parts of the one below at random.
extends SceneTree

var random := RandomNumberGenerator.new()

func random_transform(sheared: bool) -> Transform3D:
	var vector := func(least, most): return Vector3(
		random.randf_range(least, most), random.randf_range(least, most), random.randf_range(least, most))
	var basis := Basis.from_euler(vector.call(0, 6)) * Basis.from_scale(vector.call(0.5, 2))
	if random.randf() < 0.2:
		basis *= Basis.from_scale(Vector3(1, 1, -1))
	return Transform3D(basis * Basis.from_euler(Vector3(1, 2, 0.3)) if sheared else basis, vector.call(-9, 9))

func add(root: Node, parent: Node, node: Node, name: String, sheared := false) -> Node:
	node.name = name
	parent.add_child(node, true)
	node.owner = root
	if node is Node3D:
		node.transform = random_transform(sheared)
	return node

func drawing(mesh: Mesh) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	node.mesh = mesh
	return node

func instance(path: String) -> Node:
	return load("res://" + path).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)

func save(root: Node, path: String, flags := 0):
	var scene := PackedScene.new()
	scene.pack(root)
	ResourceSaver.save(scene, "res://" + path, flags)

func change_parts(root: Node, top: Node):
	var parts := top.find_children("*", "Node3D", true, false)
	for node in [top] + parts:
		if node.scene_file_path != "":
			root.set_editable_instance(node, true)
	for node in parts:
		var is_rigged: bool = node is Skeleton3D or node is BoneAttachment3D or node.name == "Skin"
		if is_rigged or node is CollisionShape3D or node is StaticBody3D:
			continue
		var roll := random.randf()
		if roll < 0.3:
			node.transform = random_transform(roll < 0.1)
		elif roll < 0.33:
			node.visible = not node.visible
		elif roll < 0.45:
			add(root, node, drawing(BoxMesh.new()), "Extra", roll < 0.36)
		elif roll < 0.6 and node is MeshInstance3D:
			node.mesh = [BoxMesh, TorusMesh, CapsuleMesh, PrismMesh][random.randi() % 4].new()
		elif roll < 0.7 and node is MeshInstance3D:
			node.material_override = StandardMaterial3D.new()
			node.material_override.albedo_color = Color(random.randf(), 1, 0)

# A prism's arrays, whose values the tests know.
func array_mesh(name: String, flags: int) -> ArrayMesh:
	var mesh := ArrayMesh.new()
	mesh.resource_name = name
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, PrismMesh.new().get_mesh_arrays(), [], {}, flags)
	return mesh

func make_part():
	var library := MeshLibrary.new()
	library.create_item(3)
	library.set_item_name(3, "Roof")
	library.set_item_mesh(3, PrismMesh.new())
	library.set_item_mesh_transform(3, random_transform(false))
	ResourceSaver.save(library, "res://tiles.meshlib")

	var root := Node3D.new()
	root.name = "Part"
	root.transform = random_transform(false)
	root.set_script(load("res://thing.gd"))
	var box := add(root, root, drawing(BoxMesh.new()), "A")
	root.target = box
	root.speed = 0.1
	root.table = {"sizes": [1, Vector2(1, 2)]}
	add(root, box, drawing(SphereMesh.new()), "B", true).add_to_group("round", true)
	add(root, root, drawing(array_mesh("plain", 0)), "B")
	add(root, root, drawing(array_mesh("packed", Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES)), "C")
	add(root, root, drawing(null), "Empty")
	add(root, add(root, box, Node.new(), "Plain"), drawing(QuadMesh.new()), "Free")
	add(root, box, drawing(CylinderMesh.new()), "Top").top_level = true

	var grid := add(root, root, GridMap.new(), "Grid")
	grid.mesh_library = load("res://tiles.meshlib")
	grid.cell_size = Vector3(1, 2, 3)
	grid.cell_center_y = false
	grid.cell_scale = 1.5
	for turn in 24:
		grid.set_cell_item(Vector3i(turn - 12, -turn % 3, turn * 2 - 7), 3, turn)
	var hero := add(root, root, CharacterBody3D.new(), "Hero")
	var shape := add(root, hero, CollisionShape3D.new(), "Shape")
	shape.shape = CapsuleShape3D.new()
	shape.transform = Transform3D()
	add(root, hero, drawing(CapsuleMesh.new()), "Look")
	for model in ["kit", "big", "small", "arm"]:
		add(root, root, instance(model + ".gltf"), model)
	save(root, "part.tscn")
	save(root, "part_binary.scn")
	save(root, "part_compressed.scn", ResourceSaver.FLAG_COMPRESS)

func make_users():
	var middle := Node3D.new()
	middle.name = "Middle"
	for path in ["part.tscn", "part_compressed.scn"]:
		change_parts(middle, add(middle, middle, instance(path), "P"))
	middle.get_node("P/Grid").set_cell_item(Vector3i(-12, 0, -7), GridMap.INVALID_CELL_ITEM)
	middle.get_node("P/Grid").set_cell_item(Vector3i(5, 5, 5), 3, 7)
	save(middle, "middle.scn")
	var outer := Node3D.new()
	outer.name = "Outer"
	change_parts(outer, add(outer, outer, instance("middle.scn"), "M"))
	save(outer, "outer.tscn")

# One line for each visible mesh: the corners of its own box, as placed in the world.
func write_boxes(out: FileAccess, node: Node, above: Transform3D):
	if node is Node3D and not node.visible:
		return
	var world := Transform3D()
	if node is Node3D:
		world = node.transform if node.top_level else above * node.transform
	var meshes := []
	if node is MeshInstance3D and node.mesh:
		meshes = [Transform3D(), node.mesh]
	if node is GridMap:
		meshes = node.get_meshes()
	if node is MultiMeshInstance3D:
		var numbers: PackedFloat32Array = node.multimesh.buffer
		for first in range(0, numbers.size(), 12):
			var column := func(index): return Vector3(numbers[first + index], numbers[first + 4 + index], numbers[first + 8 + index])
			meshes += [Transform3D(column.call(0), column.call(1), column.call(2), column.call(3)), node.multimesh.mesh]
	for index in range(0, meshes.size(), 2):
		var box: AABB = world * meshes[index] * meshes[index + 1].get_aabb()
		var corners := [box.position.x, box.position.y, box.position.z, box.end.x, box.end.y, box.end.z]
		out.store_line(JSON.stringify({"bounds": corners.map(func(x): return snappedf(x, 0.001)), "path": node.name}))
	for child in node.get_children():
		write_boxes(out, child, world)

func _init():
	random.seed = 11
	make_part()
	make_users()
	for path in ["part.tscn", "middle.scn", "level.tscn"]:
		var out := FileAccess.open("res://../boxes/%s.jsonl" % path.get_basename(), FileAccess.WRITE)
		write_boxes(out, load("res://" + path).instantiate(), Transform3D())
	quit()
