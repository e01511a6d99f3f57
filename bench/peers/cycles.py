"""Run by Blender: renders a glTF file twice with Cycles, and writes the seconds that sampling took and both pictures as floats."""
import json
import math
import sys
import time

import numpy

numpy.bool = bool  # Blender 3.4's glTF importer still uses this name.
import bpy
from mathutils import Vector

job = json.loads(sys.argv[-1])
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=job['model'])
scene = bpy.context.scene

eye, target = (Vector((x, -z, y)) for x, y, z in (job['eye'], job['target']))
bpy.ops.object.camera_add(location=eye, rotation=(target - eye).to_track_quat('-Z', 'Y').to_euler())
scene.camera = bpy.context.object
scene.camera.data.sensor_fit = 'VERTICAL'
scene.camera.data.angle_y = math.radians(job['fov'])

scene.world = bpy.data.worlds.new('world')
scene.world.use_nodes = True
tree = scene.world.node_tree
sky = tree.nodes.new('ShaderNodeTexEnvironment')
sky.image = bpy.data.images.load(job['env'])
tree.links.new(sky.outputs['Color'], tree.nodes['Background'].inputs['Color'])

scene.render.engine = 'CYCLES'
scene.render.resolution_x, scene.render.resolution_y = job['width'], job['height']
scene.render.use_persistent_data = True
scene.render.image_settings.file_format = 'OPEN_EXR'
scene.cycles.max_bounces = job['bounces']
scene.cycles.use_denoising = False
scene.cycles.use_adaptive_sampling = False


def render(samples, seed):
    scene.cycles.samples, scene.cycles.seed = samples, seed
    scene.update_tag()
    start = time.perf_counter()
    bpy.ops.render.render()
    return time.perf_counter() - start


# The first render loads textures and builds trees, which later ones keep. The second shows what each costs to start.
render(1, 0)
first_sample = render(1, 3)
times = []
for seed in (1, 2):
    times.append(render(job['samples'], seed))
    path = f"{job['output']}-{seed}"
    bpy.data.images['Render Result'].save_render(f'{path}.exr')
    pixels = numpy.array(bpy.data.images.load(f'{path}.exr').pixels[:], dtype=numpy.float32)
    pixels.reshape(job['height'], -1)[::-1].tofile(f'{path}.bin')
seconds = (min(times) - first_sample) * job['samples'] / (job['samples'] - 1)
with open(f"{job['output']}.json", 'w') as file:
    json.dump({'seconds': seconds, 'version': bpy.app.version_string}, file)
