// Shapes text in several scripts with the fonts that HarfBuzz ships, and draws every glyph. The expected digests come
// from a build by GCC.
#include "check.h"
#include "src/hb-ot.h"
#include "src/hb.h"

namespace {

struct Digest {
  uint32_t value = 0;
  void add(int32_t number) { value = (value ^ uint32_t(number)) * 16777619u + 1; }
};

const char *const kTexts[] = {
    "The office staff flew to AVATAR's waffle café: 1/2 off, naïve façade. Съешь же ещё этих булок. Ξεσκεπάζω.",
    "بِسْمِ الكتابة الجميلة، لا يزال الخطّ العربي فنًّا حيًّا في كل مكان ١٢٣",
    "یہ نستعلیق میں لکھی ہوئی ایک چھوٹی سی تحریر ہے، پڑھنے کے لیے شکریہ",
    // The fonts lack these scripts, but each still runs its own shaper.
    "क्षत्रिय हिन्दी कर्म", "한국어 한", "น้ำที่ใส", "שָׁלוֹם", "ខ្មែរ", "မြန်မာ", "བོད་སྐད",
};

void Shape(hb_font_t *font, const char *text, const char *feature_text, Digest &digest) {
  hb_feature_t feature;
  CHECK(hb_feature_from_string(feature_text, -1, &feature));
  hb_buffer_t *buffer = hb_buffer_create();
  hb_buffer_add_utf8(buffer, text, -1, 0, -1);
  hb_buffer_set_language(buffer, hb_language_from_string("en", -1));
  hb_buffer_guess_segment_properties(buffer);
  hb_shape(font, buffer, &feature, 1);
  unsigned count = hb_buffer_get_length(buffer);
  CHECK(count > 0);
  char serialized[8192];
  CHECK(hb_buffer_serialize_glyphs(buffer, 0, count, serialized, sizeof serialized, nullptr, font,
                                   HB_BUFFER_SERIALIZE_FORMAT_TEXT, HB_BUFFER_SERIALIZE_FLAG_NO_GLYPH_NAMES) == count);
  for (const char *letter = serialized; *letter; letter++)
    digest.add(*letter);
  hb_buffer_destroy(buffer);
}

// Counts segments only, since coordinates round differently where multiply-add is fused.
void DrawGlyphs(hb_face_t *face, hb_font_t *font, Digest &digest) {
  hb_draw_funcs_t *pen = hb_draw_funcs_create();
  hb_draw_funcs_set_line_to_func(
      pen, [](hb_draw_funcs_t *, void *to, hb_draw_state_t *, float, float, void *) { ((Digest *)to)->add(1); },
      nullptr, nullptr);
  hb_draw_funcs_set_cubic_to_func(
      pen,
      [](hb_draw_funcs_t *, void *to, hb_draw_state_t *, float, float, float, float, float, float, void *) {
        ((Digest *)to)->add(3);
      },
      nullptr, nullptr);
  for (unsigned glyph = 0; glyph < hb_face_get_glyph_count(face); glyph++) {
    hb_font_draw_glyph(font, glyph, pen, &digest);
    hb_glyph_extents_t extents;
    CHECK(hb_font_get_glyph_extents(font, glyph, &extents));
    digest.add(extents.width + extents.height + hb_font_get_glyph_h_advance(font, glyph));
  }
  hb_draw_funcs_destroy(pen);
}

void CloseOverSubstitutions(hb_face_t *face, Digest &digest) {
  hb_set_t *lookups = hb_set_create(), *glyphs = hb_set_create();
  hb_face_collect_unicodes(face, glyphs);
  digest.add(hb_set_get_population(glyphs));
  hb_set_clear(glyphs);
  hb_set_add_range(glyphs, 0, 150);
  hb_ot_layout_collect_lookups(face, HB_OT_TAG_GSUB, nullptr, nullptr, nullptr, lookups);
  hb_ot_layout_lookups_substitute_closure(face, lookups, glyphs);
  for (hb_codepoint_t glyph = HB_SET_VALUE_INVALID; hb_set_next(glyphs, &glyph);)
    digest.add(glyph);
  hb_set_destroy(lookups);
  hb_set_destroy(glyphs);
}

void CheckFont(const char *path, uint32_t expected) {
  hb_blob_t *blob = hb_blob_create_from_file_or_fail(path);
  CHECK(blob);
  hb_face_t *face = hb_face_create(blob, 0);
  hb_font_t *font = hb_font_create(face);
  Digest digest;
  const char *const features[] = {"kern", "-liga", "smcp", "frac", "-mark[3:20]"};
  for (int round = 0; round < 100; round++)
    for (const char *text : kTexts)
      Shape(font, text, features[round % 5], digest);
  DrawGlyphs(face, font, digest);
  CloseOverSubstitutions(face, digest);
  if (digest.value != expected)
    fprintf(stderr, "%s: digest %#x\n", path, digest.value);
  CHECK(digest.value == expected);
  hb_font_destroy(font);
  hb_face_destroy(face);
  hb_blob_destroy(blob);
}

} // namespace

int main(int argc, char **argv) {
  CHECK(argc == 3);
  for (int round = 0; round < 3; round++) {
    CheckFont(join_path(argv[2], "perf/fonts/Roboto-Regular.ttf"), 0x37b66165);
    CheckFont(join_path(argv[2], "perf/fonts/Amiri-Regular.ttf"), 0xa40cd9b6);
    CheckFont(join_path(argv[2], "perf/fonts/NotoNastaliqUrdu-Regular.ttf"), 0x8000cc8c);
  }
  puts("ok");
}
