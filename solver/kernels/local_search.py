"""Row-weighting local search for a smaller cover."""

from banditdim.solver.kernels.words import FOUND, PAUSED, UNTIL, WORK, Cells, Numbers

SIZE, UNHIT, STEP, SEED, STATE = range(2, 7)
_SAMPLE = 60
"""Of a large cover, only so many columns are looked at for each removal."""


def walk(
    state: Numbers,
    row_start: Numbers,
    row_columns: Cells,
    column_start: Numbers,
    column_rows: Cells,
    chosen: Numbers,
    unhit: Numbers,
    unhit_at: Numbers,
    times: Numbers,
    owner: Numbers,
    weight: Numbers,
    score: Numbers,
    moved: Numbers,
    is_open: Numbers,
) -> int:
    """From a cover, drop a column; then swap columns until all rows are hit.

    `score` is the weight of the rows that a column would newly hit, or alone hits if it is chosen. A row
    gains weight while it is unhit. `owner` sums a row's chosen columns, so it names a sole one. A dropped
    column stays closed until a row that it hits changes.
    """
    size, count, step, random, work = state[SIZE], state[UNHIT], state[STEP], state[SEED], state[WORK]
    while work < state[UNTIL]:
        step += 1
        shrinking = count == 0
        place = -1
        looks = size if shrinking or size <= 2 * _SAMPLE else _SAMPLE
        for look in range(looks):
            i = look
            if looks < size:
                random = (random * 1103515245 + 12345) & 0x7FFFFFFF
                i = random * size >> 31
            column = chosen[i]
            if not shrinking and size > 2 and moved[column] >= step - 2 and moved[column] > 0:
                continue
            best = chosen[max(place, 0)]
            if (
                place < 0
                or score[column] < score[best]
                or (score[column] == score[best] and moved[column] < moved[best])
            ):
                place = i
        if place < 0:
            place = 0
        dropped = chosen[place]
        size -= 1
        chosen[place] = chosen[size]
        work += looks + column_start[dropped + 1] - column_start[dropped]
        for i in range(column_start[dropped], column_start[dropped + 1]):
            row = column_rows[i]
            times[row] -= 1
            owner[row] -= dropped
            if times[row] == 1:
                score[owner[row]] += weight[row]
            elif times[row] == 0:
                unhit[count], unhit_at[row] = row, count
                count += 1
                score[dropped] -= weight[row]
                work += row_start[row + 1] - row_start[row]
                for j in range(row_start[row], row_start[row + 1]):
                    score[row_columns[j]] += weight[row]
                    is_open[row_columns[j]] = 1
        is_open[dropped], moved[dropped] = 0, step
        if not shrinking:
            random = (random * 1103515245 + 12345) & 0x7FFFFFFF
            row = unhit[random * count >> 31]
            added = -1
            for j in range(row_start[row], row_start[row + 1]):
                column = row_columns[j]
                if is_open[column] and (
                    added < 0
                    or score[column] > score[added]
                    or (score[column] == score[added] and moved[column] < moved[added])
                ):
                    added = column
            if added < 0:
                added = row_columns[row_start[row]]
            chosen[size], moved[added] = added, step
            size += 1
            work += column_start[added + 1] - column_start[added]
            for i in range(column_start[added], column_start[added + 1]):
                row = column_rows[i]
                if times[row] == 1:
                    score[owner[row]] -= weight[row]
                elif times[row] == 0:
                    count -= 1
                    unhit[unhit_at[row]], unhit_at[unhit[count]] = unhit[count], unhit_at[row]
                    score[added] += weight[row]
                    work += row_start[row + 1] - row_start[row]
                    for j in range(row_start[row], row_start[row + 1]):
                        score[row_columns[j]] -= weight[row]
                        is_open[row_columns[j]] = 1
                times[row] += 1
                owner[row] += added
            for i in range(count):
                row = unhit[i]
                weight[row] += 1
                work += row_start[row + 1] - row_start[row]
                for j in range(row_start[row], row_start[row + 1]):
                    score[row_columns[j]] += 1
        if count == 0:
            break
    state[SIZE], state[UNHIT], state[STEP], state[SEED], state[WORK] = size, count, step, random, work
    return PAUSED if count else FOUND


KERNEL = walk
