"""vtk-warm-frame.py VIEW.json PICTURE.png: draws frames, reading each back. Prints their milliseconds and the driver."""
import json
import sys
import time

import vtk
from vtk_scene import driver_of, grab, import_model, lit_window, write_png

view, picture = json.loads(sys.argv[1]), sys.argv[2]
window, renderer = lit_window(view["env"], view["width"], view["height"])
# Nobody looks at the window, so copying frames to it is not the peer's time.
window.SetOffScreenRendering(True)
import_model(window, view["model"])
camera = vtk.vtkCamera()
camera.SetPosition(view["eye"])
camera.SetFocalPoint(view["target"])
camera.SetViewAngle(45)
camera.SetClippingRange(camera.GetDistance() / 100, camera.GetDistance() * 100)
renderer.SetActiveCamera(camera)

times = []
for _ in range(view["frames"]):
    start = time.perf_counter()
    window.Render()
    image = grab(window, "RGB")
    times.append(1000 * (time.perf_counter() - start))
write_png(image, picture)
print(json.dumps({"times": times, "name": driver_of(window)}))
