"""vtk-data-set.py ENVIRONMENT.hdr FOLDER MODEL...: twelve views of each model, with depth. Prints milliseconds."""
import os
import sys
import time

import numpy
import vtk
from vtk.util.numpy_support import vtk_to_numpy

environment, folder, *models = sys.argv[1:]
vtk.vtkObject.GlobalWarningDisplayOff()

reader = vtk.vtkHDRReader()
reader.SetFileName(environment)
texture = vtk.vtkTexture()
texture.SetColorModeToDirectScalars()
texture.SetInputConnection(reader.GetOutputPort())
texture.MipmapOn()
texture.InterpolateOn()

renderer = vtk.vtkRenderer()
renderer.AutomaticLightCreationOff()
renderer.UseImageBasedLightingOn()
renderer.SetEnvironmentTexture(texture)
window = vtk.vtkRenderWindow()
window.SetSize(512, 512)
window.SetMultiSamples(4)
window.AddRenderer(renderer)


def grab(buffer):
    image = vtk.vtkWindowToImageFilter()
    image.SetInput(window)
    image.ShouldRerenderOff()
    getattr(image, f"SetInputBufferTypeTo{buffer}")()
    image.Update()
    return image.GetOutput()


def draw(model, views):
    renderer.RemoveAllViewProps()
    importer = vtk.vtkGLTFImporter()
    importer.SetFileName(model)
    importer.SetRenderWindow(window)
    importer.Update()
    camera = vtk.vtkCamera()
    renderer.SetActiveCamera(camera)
    camera.Elevation(20)
    renderer.ResetCamera()
    for view in range(views):
        camera.Azimuth(30)
        renderer.ResetCameraClippingRange()
        window.Render()
        stem = os.path.join(folder, f"{os.path.basename(model)}-{view:03}")
        writer = vtk.vtkPNGWriter()
        writer.SetCompressionLevel(1)
        writer.SetFileName(f"{stem}.png")
        writer.SetInputData(grab("RGB"))
        writer.Write()
        depth = vtk_to_numpy(grab("ZBuffer").GetPointData().GetScalars())
        numpy.save(f"{stem}.depth.npy", depth.reshape(512, 512)[::-1])


# Start-up, with the filtering of the environment, is left out.
draw(models[1], 1)
start = time.perf_counter()
for model in models:
    draw(model, 12)
print(1000 * (time.perf_counter() - start))
print(next(line for line in window.ReportCapabilities().splitlines() if "OpenGL version" in line))
