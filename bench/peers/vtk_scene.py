"""What the VTK peers share: a window with 4 samples, lit by an environment alone."""
import vtk

vtk.vtkObject.GlobalWarningDisplayOff()


def lit_window(environment, width, height):
    reader = vtk.vtkHDRReader()
    reader.SetFileName(environment)
    reader.Update()
    texture = vtk.vtkTexture()
    texture.SetColorModeToDirectScalars()
    texture.SetInputData(reader.GetOutput())
    texture.MipmapOn()
    texture.InterpolateOn()

    renderer = vtk.vtkRenderer()
    renderer.AutomaticLightCreationOff()
    renderer.UseImageBasedLightingOn()
    renderer.SetEnvironmentTexture(texture)
    window = vtk.vtkRenderWindow()
    window.SetSize(width, height)
    window.SetMultiSamples(4)
    window.AddRenderer(renderer)
    return window, renderer


def import_model(window, model):
    importer = vtk.vtkGLTFImporter()
    importer.SetFileName(model)
    importer.SetRenderWindow(window)
    importer.Update()


def grab(window, buffer):
    image = vtk.vtkWindowToImageFilter()
    image.SetInput(window)
    image.ShouldRerenderOff()
    getattr(image, f"SetInputBufferTypeTo{buffer}")()
    image.Update()
    return image.GetOutput()


def write_png(image, path):
    writer = vtk.vtkPNGWriter()
    writer.SetCompressionLevel(1)
    writer.SetFileName(path)
    writer.SetInputData(image)
    writer.Write()


def driver_of(window):
    return next(line for line in window.ReportCapabilities().splitlines() if "OpenGL version" in line).split(":")[1].strip()
