class_name Thing extends Node3D
@export var speed := 2.5 # fast
@export_range(0, 10) var lives: int = 3
@export var target: Node3D
@export var friends: Array[Node3D] = []
@export var tint := Color(1, 0.5, 0)
@export var scene: PackedScene
@export var node: String = "x"
@export var table := {}
@export
var later: Vector3 = Vector3.UP
var hidden = 1
