#include "compare/report/changed_regions.h"

enum { CELL_SIZE = 16 };

static kf_region_grid allocate_grid(kf_size size, int cell_size)
{
    const kf_size cell_counts = { (size.width + cell_size - 1) / cell_size,
                                  (size.height + cell_size - 1) / cell_size };
    return (kf_region_grid){ cell_counts.width, cell_counts.height,
                             g_new0(kf_changed_region, (size_t)kf_size_get_area(cell_counts)) };
}

kf_region_grid kf_region_grid_create(kf_size image_size)
{
    return allocate_grid(image_size, CELL_SIZE);
}

static kf_changed_region *get_cell(const kf_region_grid *grid, int column, int row)
{
    return &grid->cells[(size_t)row * (size_t)grid->column_count + (size_t)column];
}

static void merge_region(kf_changed_region *region, const kf_changed_region *other)
{
    if (!other->peak_weight)
        return;
    const kf_pixel_box a = region->peak_weight ? region->box : other->box;
    const kf_pixel_box b = other->box;
    if (other->peak_weight > region->peak_weight)
        *region = *other;
    const int x = MIN(a.x, b.x);
    const int y = MIN(a.y, b.y);
    region->box = (kf_pixel_box){ x, y, MAX(a.x + a.width, b.x + b.width) - x,
                                  MAX(a.y + a.height, b.y + b.height) - y };
}

void kf_region_grid_add_pixel(kf_region_grid *grid, int x, int y, int weight)
{
    merge_region(get_cell(grid, x / CELL_SIZE, y / CELL_SIZE),
                 &(kf_changed_region){ { x, y, 1, 1 }, weight, x, y });
}

/* Flood fill: merges and clears the cells that are 8-connected to cell `start_index`. */
static kf_changed_region extract_region(kf_region_grid *grid, int start_index)
{
    kf_changed_region region = { 0 };
    GQueue pending = G_QUEUE_INIT;
    g_queue_push_tail(&pending, &grid->cells[start_index]);
    for (const kf_changed_region *center; (center = g_queue_pop_head(&pending));) {
        const int column = (int)((center - grid->cells) % grid->column_count);
        const int row = (int)((center - grid->cells) / grid->column_count);
        for (int y = MAX(row - 1, 0); y < MIN(row + 2, grid->row_count); y++) {
            for (int x = MAX(column - 1, 0); x < MIN(column + 2, grid->column_count); x++) {
                kf_changed_region *cell = get_cell(grid, x, y);
                if (cell->peak_weight)
                    g_queue_push_tail(&pending, cell);
                merge_region(&region, cell);
                cell->peak_weight = 0;
            }
        }
    }
    return region;
}

static kf_region_grid double_cell_size(const kf_region_grid *grid)
{
    const kf_region_grid coarse =
        allocate_grid((kf_size){ grid->column_count, grid->row_count }, 2);
    for (int y = 0; y < grid->row_count; y++) {
        for (int x = 0; x < grid->column_count; x++)
            merge_region(get_cell(&coarse, x / 2, y / 2), get_cell(grid, x, y));
    }
    return coarse;
}

GArray *kf_region_grid_finish(kf_region_grid *grid, guint max_count)
{
    GArray *regions = g_array_new(FALSE, FALSE, sizeof(kf_changed_region));
    do {
        const kf_region_grid coarse = double_cell_size(grid);
        g_array_set_size(regions, 0);
        for (int i = 0; i < grid->column_count * grid->row_count; i++) {
            if (!grid->cells[i].peak_weight)
                continue;
            const kf_changed_region region = extract_region(grid, i);
            g_array_append_val(regions, region);
        }
        g_free(grid->cells);
        *grid = coarse;
    } while (regions->len > max_count);
    g_clear_pointer(&grid->cells, g_free);
    return regions;
}
