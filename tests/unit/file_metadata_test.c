/* Capture time and description of images and clips that other programs wrote. */
#include "pixels.h"

#include "source/file_metadata.h"

#include <time.h>

#define XMP(attributes, body)                                                                      \
    "<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF><rdf:Description " attributes ">" body           \
    "</rdf:Description></rdf:RDF></x:xmpmeta>"

/* Writes in.jpg with EXIF DateTimeOriginal `time`, SubSecTimeOriginal 25 and ImageDescription
 * `description`. */
static void save_with_exif(const char *time, const char *description)
{
    enum { EXIF_IFD_OFFSET = 38, TIME_OFFSET = 68, DESCRIPTION_OFFSET = 88 };
    const guint16 size = (guint16)(strlen(description) + 1);
    const guint16 words[] = {
        0x4949,          42, 8, 0, 2, 0x010e, 2, size, 0, DESCRIPTION_OFFSET, 0, 0x8769, 4, 1, 0,
        EXIF_IFD_OFFSET, 0,  0, 0, 2, 0x9003, 2, 20,   0, TIME_OFFSET,        0, 0x9291, 2, 3, 0,
        '2' | '5' << 8,  0,  0, 0
    };
    g_autoptr(GString) exif = g_string_new_len((const char *)words, sizeof words);
    g_string_append_len(exif, time, DESCRIPTION_OFFSET - TIME_OFFSET);
    g_string_append_len(exif, description, size);
    g_file_set_contents("exif", exif->str, (gssize)exif->len, nullptr);
    RUN("convert -size 64x64 xc:teal plain.jpg\n"
        "{ printf '\\xff\\xd8\\xff\\xe1\\0\\x%02zxExif\\0\\0'; cat exif; tail -c +3 plain.jpg; } > "
        "in.jpg",
        exif->len + 8);
}

static void check_metadata(const char *path, const char *time, const char *description)
{
    kf_file_metadata metadata = kf_file_metadata_read(path);
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) capture_time = g_date_time_add(epoch, metadata.time.microseconds);
    g_autofree char *text = g_date_time_format(capture_time, "%F %T.%f");
    CHECK_THAT(g_str_has_prefix(text, time), "%s: %s is not %s", path, text, time);
    CHECK_THAT(g_strcmp0(metadata.description, description) == 0, "%s: %s", path,
               metadata.description ? metadata.description : "no description");
    kf_file_metadata_release(&metadata);
}

static void test_exif_is_read_from_every_image_format(void)
{
    static const char *const paths[] = { "in.jpg",  "in.webp", "in.heic",
                                         "in.avif", "in.png",  "in.tif" };
    save_with_exif("2024:07:31 18:30:05", "Lake <&> 100%  ");
    RUN("convert in.jpg in.webp; heif-enc in.jpg -o in.heic; heif-enc in.jpg -o in.avif; cp exif "
        "in.tif");
    g_auto(rgba_frames) solid = create_solid_frame(4, 4, 0xff);
    save_png(&solid, "in.png", false);
    g_autofree char *exif = nullptr;
    size_t size = 0;
    g_file_get_contents("exif", &exif, &size, nullptr);
    png_add_chunk("in.png", "eXIf", exif, size);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        check_metadata(paths[i], "2024-07-31 18:30:05.250000", "Lake <&> 100%");

    /* This TIFF is big-endian, and its IFD follows more than 64 KiB of pixel data. */
    RUN("convert -size 200x200 xc:red -type truecolor -define tiff:endian=msb -set comment Far "
        "far.tif\n"
        "touch -d 2001-02-03 far.tif");
    check_metadata("far.tif", "2001-02-03", "Far");
}

static void test_placeholder_descriptions_and_dates_are_ignored(void)
{
    static const char *const descriptions[] = { "OLYMPUS DIGITAL CAMERA         ", "SONY DSC",
                                                "       ", "DCIM\\100GOPRO\\GOPR0001.JPG",
                                                "default" };
    for (size_t i = 0; i < G_N_ELEMENTS(descriptions); i++) {
        save_with_exif(i % 2 ? "0000:00:00 00:00:00" : "    :  :     :  :  ", descriptions[i]);
        RUN("touch -d '2001-02-03 04:05:06' in.jpg");
        check_metadata("in.jpg", "2001-02-03 04:05:06", nullptr);
    }
    save_with_exif("1969:07:20 20:17:40", "Caf\xe9 with a digital camera");
    check_metadata("in.jpg", "1969-07-20 20:17:40", "Café with a digital camera");
    save_with_exif("2024:01:01 00:00:00", "東京の海");
    check_metadata("in.jpg", "2024-01-01", "東京の海");
    save_with_exif("2024:01:01 00:00:00", "our dog");
    check_metadata("in.jpg", "2024-01-01", "our dog");
}

static void test_xmp_and_png_text_are_read(void)
{
    static const char text[] = "Description\0Plain";
    static const char xmp[] = "XML:com.adobe.xmp\0\0\0\0\0<?xpacket begin='\xef\xbb\xbf'?>" XMP(
        "photoshop:DateCreated='2019-05-06T07:08:09+02:00'",
        "<dc:title>No</dc:title><dc:description>\n <rdf:Alt><rdf:li xml:lang='x-default'>"
        "Tom &amp; Åsa</rdf:li><rdf:li>No</rdf:li></rdf:Alt></dc:description>");
    g_auto(rgba_frames) solid = create_solid_frame(4, 4, 0xff);
    save_png(&solid, "in.png", false);
    png_add_chunk("in.png", "tEXt", text, sizeof text - 1);
    check_metadata("in.png", "", "Plain");
    png_add_chunk("in.png", "iTXt", xmp, sizeof xmp - 1);
    check_metadata("in.png", "2019-05-06 07:08:09", "Tom & Åsa");
    kf_file_metadata metadata = kf_file_metadata_read("in.png");
    CHECK(metadata.time.zone_source == KF_ZONE_RECORDED && metadata.time.utc_offset == 2 * 3600L);
    kf_file_metadata_release(&metadata);
}

static void test_clip_creation_time_is_local_time(void)
{
    g_setenv("TZ", "XXX-9", true);
    tzset();
    RUN("clip='run_ffmpeg -f lavfi -i color=s=16x16:d=0.04'; utc='-metadata "
        "creation_time=2023-12-31T20:00:00Z'\n"
        "$clip $utc utc.mp4; $clip none.mp4; touch -d '2001-02-03 04:05:06' none.mp4\n"
        "$clip $utc -metadata com.apple.quicktime.creationdate=2023-12-31T15:00:00-0500 "
        "-movflags use_metadata_tags phone.mov");
    check_metadata("utc.mp4", "2024-01-01 05:00:00", nullptr);
    check_metadata("none.mp4", "2001-02-03 04:05:06", nullptr);
    check_metadata("phone.mov", "2023-12-31 15:00:00", nullptr);
    g_unsetenv("TZ");
    tzset();
}

TESTS(TEST(test_exif_is_read_from_every_image_format),
      TEST(test_placeholder_descriptions_and_dates_are_ignored),
      TEST(test_xmp_and_png_text_are_read), TEST(test_clip_creation_time_is_local_time));
