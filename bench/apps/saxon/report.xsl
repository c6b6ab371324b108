<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="text"/>
  <xsl:key name="by-customer" match="order" use="@customer"/>

  <xsl:variable name="orders">
    <xsl:for-each select="1 to 30000">
      <order id="{.}" customer="c{. * 7919 mod 613}" day="{. * 31 mod 365}">
        <xsl:for-each select="(1 to . mod 5 + 1) ! (. * current())">
          <line price="{. mod 997 div 10}">part-<xsl:value-of select="format-integer(. mod 400 + 1, 'i')"/></line>
        </xsl:for-each>
      </order>
    </xsl:for-each>
  </xsl:variable>

  <xsl:template match="line[@price > 50]" mode="priced"><dear><xsl:value-of select="upper-case(.)"/></dear></xsl:template>
  <xsl:template match="line" mode="priced"><cheap><xsl:value-of select="replace(., '([xl]+)(i*)', '$2$1')"/></cheap></xsl:template>

  <xsl:template name="main">
    <xsl:for-each-group select="$orders/order/line" group-by=".">
      <xsl:sort select="count(current-group())" order="descending"/>
      <xsl:sort select="current-grouping-key()"/>
      <xsl:if test="position() le 3">
        <xsl:value-of select="current-grouping-key(), format-number(sum(current-group()/@price), '0.00'), '&#10;'"/>
      </xsl:if>
    </xsl:for-each-group>
    <xsl:variable name="priced"><xsl:apply-templates select="$orders/order" mode="priced"/></xsl:variable>
    <xsl:value-of select="count($priced/dear), count(distinct-values($priced/cheap)), string-length(serialize($priced)),
        max(distinct-values($orders/order/@customer) ! count(key('by-customer', ., $orders)[@day > 100]/line)), '&#10;'"/>
  </xsl:template>
</xsl:stylesheet>
