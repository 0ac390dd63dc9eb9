package shop

fun cents(price: String): Long {
    require(price.isNotEmpty()) { "no price" }
    return price.toLong() * 100
}
