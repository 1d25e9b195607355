#include "map/routes/anneal.h"

#include "base/alloc.h"

#define DESCENT_TEMPERATURE 1e-4

void ht_keep_best(struct ht_annealer *annealer)
{
    memcpy(annealer->best, annealer->units->unit_at + annealer->first,
           (size_t)(annealer->end - annealer->first) * sizeof *annealer->best);
}

static void run_stage(struct ht_annealer *annealer, const struct ht_annealing_method *method,
                      int stage, double work, double temperature)
{
    annealer->work += (int64_t)work;
    if (annealer->work <= 0)
        return;
    temperature *= method->start_stage(annealer, stage);
    while (annealer->work > 0) {
        method->sweep(annealer, temperature);
        if (annealer->added < annealer->least) {
            annealer->least = annealer->added;
            ht_keep_best(annealer);
        }
    }
}

int ht_anneal_units(struct ht_annealer *annealer, const struct ht_annealing_method *method,
                    struct ht_schedule schedule)
{
    const int stages = method->stage_count;
    const double work = schedule.work / stages;

    HT_TRY(HT_ALLOC(annealer->best, annealer->end - annealer->first));
    ht_keep_best(annealer);
    for (int i = 0; i < HT_TOLERANCE_COUNT; i++)
        annealer->tolerances[i] = -logf(((float)i + 0.5F) / HT_TOLERANCE_COUNT);
    for (int stage = 0; stage < stages; stage++)
        run_stage(annealer, method, stage, work,
                  schedule.hot * pow(schedule.cold / schedule.hot, (double)stage / (stages - 1)));
    run_stage(annealer, method, stages, work * method->descent, DESCENT_TEMPERATURE);
    HT_ASSERT(method->is_in_step(annealer));

    for (int place = annealer->first; place < annealer->end; place++) {
        const int unit = annealer->best[place - annealer->first];

        annealer->units->unit_at[place] = unit;
        annealer->units->place_of[unit] = place;
    }
    free(annealer->best);
    return HIERTOPO_SUCCESS;
}
