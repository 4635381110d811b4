/* LD_PRELOAD library that simulates a libheif without decoder plugins. */
__attribute__((visibility("default"))) int heif_have_decoder_for_format(int format);

int heif_have_decoder_for_format(int format)
{
    (void)format;
    return 0;
}
