export { Clip, type ClipOptions, type TrackOptions } from './animation/clip.js';
export type { Ease } from './animation/eases.js';
export { advanceTweens } from './animation/timeline.js';
export { type Tween, type TweenOptions, type TweenValues, tween } from './animation/tween.js';
export { type ErrorCode, NinuaError } from './errors.js';
export type { Choice } from './formats/choice.js';
export type { Resolver } from './formats/files/side-files.js';
export type { Source } from './formats/files/source.js';
export type { Progress } from './formats/load-context.js';
export { type LoadOptions, loadModel } from './formats/load-model.js';
export { loadEnvironment, loadTexture } from './formats/load-pictures.js';
export type { Hooks } from './formats/loading.js';
export { Model } from './formats/model.js';
export type { ModelOptions } from './formats/model-options.js';
export type { Clipping, Plane } from './frame/clip-planes.js';
export type { PassName } from './frame/data-passes.js';
export type { Intrinsics, OpenCvPose } from './frame/opencv.js';
export type { PictureOptions, RenderOptions, Style, ToneMapper } from './frame/picture-options.js';
export type { DepthBuffer, RectLight, WebGlOptions, WebGlSky } from './frame/webgl-options.js';
export type { EncodeOptions, ImageFormat } from './image/encode.js';
export { type DrawColor, type FillOptions, Framebuffer, type StrokeOptions } from './image/framebuffer.js';
export type { FillRule } from './image/polygon.js';
export type { TextOptions, TextSize } from './image/text/text.js';
export type { BatchEntry, BatchHooks } from './jobs/batches/batch.js';
export { renderModels } from './jobs/batches/render-models.js';
export { memoryUsage } from './jobs/memory-usage.js';
export { type RenderModelResult, renderModel } from './jobs/render-model.js';
export { limits } from './limits.js';
export type { Bounds } from './math/bounds.js';
export type { Color, ColorInput, Rgba } from './math/color.js';
export type { Matrix4 } from './math/matrix.js';
export type { Quaternion, RotationOrder, RotationSpace } from './math/rotation.js';
export type { Vector2, Vector3 } from './math/vector.js';
export type { SplatsAppearance } from './prepare/placed-splats.js';
export type { Appearance } from './prepare/prepared-scene.js';
export type { Passes } from './raster/passes/data-passes.js';
export { type RenderResult, render } from './raster/render.js';
export type { Fog } from './scene/fog.js';
export { createBox, createCylinder, createPlane, createSphere, createTorus } from './scene/geometry/shapes.js';
export { NodePath } from './scene/graph/node-path.js';
export { Camera, type CameraOptions } from './scene/nodes/camera.js';
export { DataArray, type DataArrayOptions } from './scene/nodes/data-array.js';
export { Environment, type EnvironmentOptions } from './scene/nodes/environment.js';
export { Group } from './scene/nodes/group.js';
export type { Identifier } from './scene/nodes/identified.js';
export { AmbientLight } from './scene/nodes/lights/ambient-light.js';
export { DirectionalLight } from './scene/nodes/lights/directional-light.js';
export { HemisphereLight, type HemisphereLightOptions } from './scene/nodes/lights/hemisphere-light.js';
export { Light, type LightOptions, type ShadowMap } from './scene/nodes/lights/light.js';
export { PointLight, type PointLightOptions } from './scene/nodes/lights/point-light.js';
export { SpotLight, type SpotLightOptions } from './scene/nodes/lights/spot-light.js';
export { MaterialMulti } from './scene/nodes/lists/material-multi.js';
export { ShadersMulti } from './scene/nodes/lists/shaders-multi.js';
export { SurfaceMulti } from './scene/nodes/lists/surface-multi.js';
export { type AlphaMode, BaseMaterial, type WebGlSettings } from './scene/nodes/materials/base-material.js';
export type {
  BlendEquation,
  BlendFactor,
  BlendFunction,
  BlendMode,
  BlendOperation,
  DrawState,
} from './scene/nodes/materials/draw-state.js';
export { Image, type ImageOptions } from './scene/nodes/materials/image.js';
export { Material, type MaterialOptions } from './scene/nodes/materials/material.js';
export { PhongMaterial, type PhongMaterialOptions, type PhongPreset } from './scene/nodes/materials/phong-material.js';
export { Texture, type TextureOptions } from './scene/nodes/materials/texture.js';
export { Mesh, type MeshOptions, type PrimitiveMode, type VertexData } from './scene/nodes/mesh.js';
export { Node } from './scene/nodes/node.js';
export { Object3D, type Object3DOptions } from './scene/nodes/object-3d.js';
export { Scene, type SceneOptions } from './scene/nodes/scene.js';
export { Shaders, type ShadersOptions, type ShaderVariable } from './scene/nodes/shaders.js';
export { Splats, type SplatsOptions } from './scene/nodes/splats.js';
export { Sprite } from './scene/nodes/sprite.js';
export { Surface, type SurfaceOptions } from './scene/nodes/surface.js';
export type { Annotation } from './studio/annotations/annotate-option.js';
export { type FitOptions, fitCamera } from './studio/cameras/fit-camera.js';
export type { Transforms } from './studio/cameras/transforms.js';
export type { ViewName } from './studio/cameras/views.js';
export { createGroundShadow } from './studio/ground-shadow.js';
export { inspectModel, type ModelInfo } from './studio/inspect-model.js';
export type { JobLimits } from './studio/job-limits.js';
export type { OutputFormat, RenderModelOptions } from './studio/job-options.js';
export type { Measures } from './studio/measures/measure-model.js';
export type { Output } from './studio/pass-files.js';
export { type CapOptions, createCaps } from './studio/sections/create-caps.js';
export type { Section } from './studio/sections/section-option.js';
export type { TreeWork } from './trace/bvh/mesh-bvh.js';
export type { Hit } from './trace/queries/hit.js';
export {
  type Hits,
  occluded,
  occludedMany,
  pick,
  prepareRays,
  type Ray,
  type RayLimits,
  type Rays,
  raycast,
  raycastMany,
} from './trace/queries/queries.js';
export { type TraceResult, trace } from './trace/trace.js';
export type { PathOptions, TraceOptions, TraceProgress } from './trace/trace-options.js';
export type { ViewEvents, ViewPointerEvent } from './view/events.js';
export type { OrbitControls } from './view/orbit-controls.js';
export type { ViewStatistics } from './view/statistics.js';
export { View } from './view/view.js';
export type { Refine, ViewOptions } from './view/view-options.js';
