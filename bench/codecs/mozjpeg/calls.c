/* Whole encoding and decoding, linked into each build of the library. */
#include <stdio.h>

#include <jpeglib.h>

/* Returns the length of the file. `is_quick` picks libjpeg's settings, and not mozjpeg's trellis and scans. */
unsigned long encode(unsigned char *pixels, int width, int height, int is_quick, unsigned char *file, unsigned long room) {
  struct jpeg_error_mgr errors;
  struct jpeg_compress_struct job = {.err = jpeg_std_error(&errors)};
  jpeg_create_compress(&job);
  jpeg_mem_dest(&job, &file, &room);
  job.image_width = width, job.image_height = height, job.input_components = 3, job.in_color_space = JCS_RGB;
  jpeg_c_set_int_param(&job, JINT_COMPRESS_PROFILE, is_quick ? JCP_FASTEST : JCP_MAX_COMPRESSION);
  jpeg_set_defaults(&job);
  jpeg_start_compress(&job, TRUE);
  for (JSAMPROW row = pixels; job.next_scanline < job.image_height; row += 3 * width)
    jpeg_write_scanlines(&job, &row, 1);
  jpeg_finish_compress(&job);
  jpeg_destroy_compress(&job);
  return room;
}

void decode(const unsigned char *file, unsigned long length, unsigned char *pixels) {
  struct jpeg_error_mgr errors;
  struct jpeg_decompress_struct job = {.err = jpeg_std_error(&errors)};
  jpeg_create_decompress(&job);
  jpeg_mem_src(&job, file, length);
  jpeg_read_header(&job, TRUE);
  jpeg_start_decompress(&job);
  for (JSAMPROW row = pixels; job.output_scanline < job.output_height; row += 3 * job.output_width)
    jpeg_read_scanlines(&job, &row, 1);
  jpeg_finish_decompress(&job);
  jpeg_destroy_decompress(&job);
}
