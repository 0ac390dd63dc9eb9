// Sorts a table by the column whose heading is clicked. Numbers start with the largest, and texts with the first.
const collator = new Intl.Collator(undefined, { numeric: true });

for (const heading of document.querySelectorAll('th')) {
  heading.addEventListener('click', () => {
    const sorted = heading.getAttribute('aria-sort');
    const descends = sorted ? sorted === 'ascending' : heading.classList.contains('number');
    for (const other of heading.parentElement.cells) other.removeAttribute('aria-sort');
    heading.setAttribute('aria-sort', descends ? 'descending' : 'ascending');

    const body = heading.closest('table').tBodies[0];
    const text = (row) => row.cells[heading.cellIndex].firstChild?.textContent ?? '';
    const rows = [...body.rows].sort((a, b) => (descends ? -1 : 1) * collator.compare(text(a), text(b)));
    for (const row of rows) body.append(row);
  });
}
