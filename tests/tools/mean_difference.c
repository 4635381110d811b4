/* mean-difference FILE FILE: prints the mean absolute difference of their bytes. */
#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    g_autofree char *first = nullptr;
    g_autofree char *second = nullptr;
    size_t size = 0;
    size_t second_size = 0;
    if (argc != 3 || !g_file_get_contents(argv[1], &first, &size, nullptr) ||
        !g_file_get_contents(argv[2], &second, &second_size, nullptr) || !size ||
        size != second_size)
        errx(EXIT_FAILURE, "requires two files of one nonzero size (read %zu and %zu bytes)", size,
             second_size);
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += abs((guint8)first[i] - (guint8)second[i]);
    printf("%f\n", sum / (double)size);
}
