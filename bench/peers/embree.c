/* Usage: embree TRIANGLES RAYS... Times Embree on one thread. Files hold floats: nine to a triangle, six to a ray. */
#include <embree3/rtcore.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Round -1 warms up. */
enum { ROUNDS = 3 };

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static float *readFloats(const char *path, size_t *count) {
  FILE *file = fopen(path, "rb");
  if (!file) exit((perror(path), 1));
  fseek(file, 0, SEEK_END);
  *count = ftell(file) / sizeof(float);
  rewind(file);
  float *values = malloc(*count * sizeof(float));
  if (fread(values, sizeof(float), *count, file) != *count) exit((perror(path), 1));
  fclose(file);
  return values;
}

int main(int argc, char **argv) {
  size_t count;
  float *corners = readFloats(argv[1], &count);
  RTCDevice device = rtcNewDevice("threads=1");
  RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  memcpy(rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, count / 3), corners, count * 4);
  unsigned *indices = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, count / 9);
  for (size_t corner = 0; corner < count / 3; corner++) indices[corner] = corner;
  rtcCommitGeometry(mesh);

  RTCScene scene = NULL;
  double best = INFINITY;
  for (int round = -1; round < ROUNDS; round++) {
    if (scene) rtcReleaseScene(scene);
    scene = rtcNewScene(device);
    rtcAttachGeometry(scene, mesh);
    double start = milliseconds();
    rtcCommitScene(scene);
    if (round >= 0) best = fmin(best, milliseconds() - start);
  }
  printf("{\"build\": %f, \"sets\": [", best);

  for (int set = 2; set < argc; set++) {
    float *rays = readFloats(argv[set], &count);
    double total = 0;
    long hits = 0;
    best = INFINITY;
    for (int round = set == 2 ? -1 : 0; round < ROUNDS; round++) {
      struct RTCIntersectContext context;
      rtcInitIntersectContext(&context);
      total = hits = 0;
      double start = milliseconds();
      for (float *ray = rays; ray < rays + count; ray += 6) {
        struct RTCRayHit query = {
            .ray = {.org_x = ray[0], .org_y = ray[1], .org_z = ray[2], .dir_x = ray[3], .dir_y = ray[4], .dir_z = ray[5],
                    .tfar = INFINITY, .mask = -1},
            .hit = {.geomID = RTC_INVALID_GEOMETRY_ID}};
        rtcIntersect1(scene, &context, &query);
        if (query.hit.geomID != RTC_INVALID_GEOMETRY_ID) hits++, total += query.ray.tfar;
      }
      if (round >= 0) best = fmin(best, milliseconds() - start);
    }
    printf("%s{\"time\": %f, \"hits\": %ld, \"distance\": %f}", set > 2 ? ", " : "", best, hits, total);
  }
  puts("]}");
}
