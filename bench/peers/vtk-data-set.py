"""vtk-data-set.py ENVIRONMENT.hdr FOLDER MODEL...: twelve views of each model, with depth. Prints milliseconds."""
import os
import sys
import time

import numpy
import vtk
from vtk.util.numpy_support import vtk_to_numpy
from vtk_scene import driver_of, grab, import_model, lit_window, write_png

environment, folder, *models = sys.argv[1:]
window, renderer = lit_window(environment, 512, 512)


def draw(model, views):
    renderer.RemoveAllViewProps()
    import_model(window, model)
    camera = vtk.vtkCamera()
    renderer.SetActiveCamera(camera)
    camera.Elevation(20)
    renderer.ResetCamera()
    for view in range(views):
        camera.Azimuth(30)
        renderer.ResetCameraClippingRange()
        window.Render()
        stem = os.path.join(folder, f"{os.path.basename(model)}-{view:03}")
        write_png(grab(window, "RGB"), f"{stem}.png")
        depth = vtk_to_numpy(grab(window, "ZBuffer").GetPointData().GetScalars())
        numpy.save(f"{stem}.depth.npy", depth.reshape(512, 512)[::-1])


# Start-up, with the filtering of the environment, is left out.
draw(models[1], 1)
start = time.perf_counter()
for model in models:
    draw(model, 12)
print(1000 * (time.perf_counter() - start))
print(driver_of(window))
