// The examples' pictures, in the one format that needs no library.
#ifndef TENON_CAPI_EXAMPLES_PPM_H_
#define TENON_CAPI_EXAMPLES_PPM_H_

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_SIDE = 16384 };

// A binary PPM of 8 bits, with its size on the second line. The caller frees the pixels.
static uint8_t* read_ppm(const char* path, long* width, long* height) {
  FILE* file = fopen(path, "rb");
  if (file == NULL) return NULL;
  char lines[3][32] = {{0}};
  for (int i = 0; i < 3 && fgets(lines[i], sizeof lines[i], file) != NULL;) ++i;
  char* rest = NULL;
  *width = strtol(lines[1], &rest, 10);
  *height = strtol(rest, NULL, 10);
  const int is_ppm = lines[0][0] == 'P' && lines[0][1] == '6' && strtol(lines[2], NULL, 10) == 255;
  const int fits = *width > 0 && *width <= MOST_SIDE && *height > 0 && *height <= MOST_SIDE;
  const size_t size = is_ppm && fits ? (size_t)(*width * *height * 3) : 0;
  uint8_t* pixels = size != 0 ? malloc(size) : NULL;
  if (pixels != NULL && fread(pixels, 1, size, file) != size) {
    free(pixels);
    pixels = NULL;
  }
  fclose(file);
  return pixels;
}

#endif  // TENON_CAPI_EXAMPLES_PPM_H_
