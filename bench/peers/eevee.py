"""Run inside Blender: draws still.glb with Eevee a few times, and prints how long each picture took."""
import time

import bpy
import numpy

# Blender 3.4's importer uses a name that NumPy 1.24 has dropped.
setattr(numpy, "bool", bool)
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath="still.glb")

scene = bpy.context.scene
scene.camera = next(each for each in scene.objects if each.type == "CAMERA")
scene.render.engine = "BLENDER_EEVEE"
scene.render.resolution_x, scene.render.resolution_y = 640, 480
scene.render.filepath = "eevee.png"
scene.render.use_persistent_data = True
# As many as Diorama's antialiasing takes; Blender's default is 64.
scene.eevee.taa_render_samples = 4
bpy.context.view_layer.use_pass_z = True
bpy.context.view_layer.use_pass_cryptomatte_object = True

for _ in range(4):
    scene.camera.location.x += 0.01
    start = time.perf_counter()
    bpy.ops.render.render(write_still=True)
    print("milliseconds", (time.perf_counter() - start) * 1000)
